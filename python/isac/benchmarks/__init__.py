"""What `gr_isac bench` measures."""
