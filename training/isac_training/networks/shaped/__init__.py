"""The shaped mapper and its parts."""
