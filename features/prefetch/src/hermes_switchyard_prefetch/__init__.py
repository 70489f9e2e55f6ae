"""Passages from the files a request names."""
