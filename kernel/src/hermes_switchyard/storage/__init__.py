"""Versioned files and databases, and nested configuration."""

from typing import TYPE_CHECKING

from .errors import StorageError
from .files import JsonFile, replacing, write_atomically
from .nested import dig

if TYPE_CHECKING:
    from .database import Database
else:

    def __getattr__(name: str) -> object:
        """A database needs sqlite3, which starting Hermes does not."""
        if name == "Database":
            from .database import Database

            return Database
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


__all__ = ["Database", "JsonFile", "StorageError", "dig", "replacing", "write_atomically"]
