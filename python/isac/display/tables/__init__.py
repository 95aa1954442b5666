"""Each command's results as text. Nothing here loads Matplotlib."""
