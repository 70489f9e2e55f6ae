"""Adaptive reasoning effort."""
