"""Automatic skill routing."""
