"""Each command's results as picture files."""
