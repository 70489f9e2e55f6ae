"""Vectors on disk, by model and content. A cache that is damaged or cannot be written only costs time."""

from __future__ import annotations

import hashlib
import zlib
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from sqlite3 import Connection

import numpy as np
from numpy.typing import NDArray

from hermes_switchyard.storage import Database, StorageError

FILE_NAME = "vectors-v1.sqlite3"
MAX_VECTORS = 100_000
_KEYS_PER_QUERY = 500
_BATCH = 64
_MIGRATIONS = [["CREATE TABLE IF NOT EXISTS vectors (key BLOB UNIQUE, vector BLOB, checksum INTEGER)"]]
_PRAGMAS = (
    "synchronous = OFF",  # rows carry checksums and can be computed again
    "page_size = 16384",  # the default fits two vectors and wastes a quarter
)


class VectorCache:
    def __init__(self, folder: Path | None, model: str, dimension: int) -> None:
        self._database = Database(folder / FILE_NAME, _MIGRATIONS, _PRAGMAS) if folder else None
        self._salt = hashlib.blake2b(f"{dimension} {model}".encode(), digest_size=16).digest()
        self._dimension = dimension

    def fill(
        self, texts: Sequence[str], compute: Callable[[Sequence[str]], NDArray[np.float32]]
    ) -> NDArray[np.float32]:
        """One row per text. New ones are saved batch by batch, so a short-lived process keeps what it did."""
        vectors, missing = self.read(texts)
        for start in range(0, len(missing), _BATCH):
            rows = missing[start : start + _BATCH]
            batch = [texts[row] for row in rows]
            vectors[rows] = compute(batch)
            self._write(batch, vectors[rows])
        return vectors

    def read(self, texts: Sequence[str]) -> tuple[NDArray[np.float32], list[int]]:
        """One row per text, and the numbers of the rows that are still to be filled."""
        vectors = np.zeros((len(texts), self._dimension), np.float32)
        missing = set(range(len(texts)))
        if self._database is None:
            return vectors, sorted(missing)
        with suppress(StorageError), self._database.reading() as db:
            for start in range(0, len(texts), _KEYS_PER_QUERY):
                keys = [self._key(text) for text in texts[start : start + _KEYS_PER_QUERY]]
                query = f"SELECT key, vector, checksum FROM vectors WHERE key IN ({','.join('?' * len(keys))})"
                found = {
                    key: vector
                    for key, vector, checksum in db.execute(query, keys)
                    if isinstance(vector, bytes) and zlib.crc32(key + vector) == checksum
                }
                for row, key in enumerate(keys, start):
                    if key in found:
                        vectors[row] = np.frombuffer(found[key], "<f4")
                        missing.remove(row)
        return vectors, sorted(missing)

    def _write(self, texts: Sequence[str], vectors: NDArray[np.float32]) -> None:
        pairs = zip(map(self._key, texts), (vector.tobytes() for vector in vectors.astype("<f4")), strict=True)
        rows = [(key, vector, zlib.crc32(key + vector)) for key, vector in pairs]

        def store(db: Connection) -> None:
            db.executemany("REPLACE INTO vectors VALUES (?, ?, ?)", rows)
            db.execute("DELETE FROM vectors WHERE rowid <= (SELECT max(rowid) FROM vectors) - ?", [MAX_VECTORS])

        if self._database:
            with suppress(StorageError):
                self._database.write(store)

    def _key(self, text: str) -> bytes:
        return hashlib.blake2b(text.encode(errors="replace"), digest_size=16, salt=self._salt).digest()
