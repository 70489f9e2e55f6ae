"""Recordings in files: JSON Lines, one conversation a line, gzipped or not."""

from __future__ import annotations

import codecs
import gzip
import io
import json
import zlib
from collections.abc import Iterator
from pathlib import Path

from hermes_switchyard import UsageError

from .recordings import Recording, recording

MAX_FILE_BYTES = 1 << 30
_SUFFIXES = (".jsonl", ".jsonl.gz")
_GZIP = b"\x1f\x8b"


def read(path: Path) -> list[Recording]:
    """One file, or those in a folder."""
    if not path.is_dir():
        return list(_read_file(path))
    names = (file for file in sorted(path.iterdir()) if not file.name.startswith("."))
    files = [file for file in names if file.name.lower().endswith(_SUFFIXES)]
    if not files:
        raise UsageError(f"{path} has no .jsonl or .jsonl.gz file")
    return [found for file in files for found in _read_file(file)]


def _read_file(path: Path) -> Iterator[Recording]:
    source = path.name.partition(".")[0]
    for number, line in enumerate(io.StringIO(_text(path), newline=None), 1):
        if not line.strip():
            continue
        try:
            row = json.loads(line)
            if not isinstance(row, dict) or not isinstance(row.get("messages"), list):
                raise ValueError('a conversation is an object with a list of "messages"')
            name, platform = row.get("id") or f"{source}:{number}", row.get("platform") or "cli"
            yield recording(str(name), str(row.get("source") or source), str(platform), row["messages"])
        except (RecursionError, ValueError) as error:
            raise UsageError(f"{path}, line {number}: {error}") from error


def _text(path: Path) -> str:
    try:
        with path.open("rb") as file:
            data = (gzip.open(file) if file.peek(2).startswith(_GZIP) else file).read(MAX_FILE_BYTES + 1)  # noqa: SIM115
        if len(data) > MAX_FILE_BYTES:
            raise UsageError(f"{path} holds more than {MAX_FILE_BYTES >> 30} GB: split it")
        return data.decode("utf-16" if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) else "utf-8-sig")
    except (EOFError, OSError, UnicodeError, zlib.error) as error:
        raise UsageError(f"cannot read {path}: {getattr(error, 'strerror', None) or error}") from error
