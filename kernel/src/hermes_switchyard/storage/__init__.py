"""Versioned files and databases, and nested configuration."""

from .database import Database
from .errors import StorageError
from .files import JsonFile, replacing, write_atomically
from .nested import dig

__all__ = ["Database", "JsonFile", "StorageError", "dig", "replacing", "write_atomically"]
