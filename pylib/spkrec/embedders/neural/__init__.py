"""Networks, and their training."""
