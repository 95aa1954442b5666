"""The mappers and demappers of each kind."""
