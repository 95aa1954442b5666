"""Trains gr-isac models in torch and exports them as model folders."""
