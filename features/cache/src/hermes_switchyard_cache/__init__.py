"""Marks the provider's prompt cache where and for as long as it pays."""
