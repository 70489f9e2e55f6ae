"""Installs the kernel and the chosen features from this checkout, then hands over. Standard library only."""
