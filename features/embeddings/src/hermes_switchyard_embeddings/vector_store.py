"""Vectors on disk, by model and content. A cache that is damaged or cannot be written only costs time."""

from __future__ import annotations

import hashlib
import sqlite3
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

FILE_NAME = "vectors-v1.sqlite3"
MAX_VECTORS = 100_000
_KEYS_PER_QUERY = 500
_BATCH = 64


class VectorCache:
    def __init__(self, folder: Path | None, model: str, dimension: int) -> None:
        self._path = folder and folder / FILE_NAME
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
        with self._connection() as db:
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
        with self._connection() as db:
            db.executemany(
                "REPLACE INTO vectors VALUES (?, ?, ?)",
                ((key, vector, zlib.crc32(key + vector)) for key, vector in pairs),
            )
            db.execute("DELETE FROM vectors WHERE rowid <= (SELECT max(rowid) FROM vectors) - ?", [MAX_VECTORS])
            db.commit()

    def _key(self, text: str) -> bytes:
        return hashlib.blake2b(text.encode(errors="replace"), digest_size=16, salt=self._salt).digest()

    @contextmanager
    def _connection(self) -> Iterator[sqlite3.Connection]:
        with closing(self._open()) as db:
            try:
                yield db
            except sqlite3.Error as error:
                db.close()
                self._discard_if_damaged(error)

    def _open(self) -> sqlite3.Connection:
        """The file, or an empty stand-in for it that lasts for one call."""
        if self._path:
            try:
                self._path.parent.mkdir(parents=True, exist_ok=True)
                return _connect(self._path)
            except (OSError, sqlite3.Error) as error:
                self._discard_if_damaged(error)
        return _connect(":memory:")

    def _discard_if_damaged(self, error: Exception) -> None:
        damage = ("SQLITE_CORRUPT", "SQLITE_NOTADB", "SQLITE_ERROR")
        if self._path and getattr(error, "sqlite_errorname", "").startswith(damage):
            with suppress(OSError):
                self._path.unlink()


def _connect(path: Path | str) -> sqlite3.Connection:
    db = sqlite3.connect(path, timeout=1)
    try:
        db.execute("PRAGMA synchronous = OFF")  # rows carry checksums and can be computed again
        db.execute("PRAGMA page_size = 16384")  # the default fits two vectors and wastes a quarter
        db.execute("CREATE TABLE IF NOT EXISTS vectors (key BLOB UNIQUE, vector BLOB, checksum INTEGER)")
    except sqlite3.Error:
        db.close()
        raise
    return db
