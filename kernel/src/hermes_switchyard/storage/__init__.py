"""Versioned files and databases, and nested configuration."""

from .nested import dig

__all__ = ["dig"]
