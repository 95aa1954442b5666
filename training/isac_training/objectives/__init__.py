"""What training minimises: errors and sidelobes."""
