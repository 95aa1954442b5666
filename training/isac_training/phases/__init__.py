"""What may come before and after the joint training."""
