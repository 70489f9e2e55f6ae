"""Shortening terminal logs before the model first sees them."""
