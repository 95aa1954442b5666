"""Tables, plots and Qt widgets, over the shared looks of table.py and figure.py."""
