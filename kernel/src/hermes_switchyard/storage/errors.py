"""Why a stored file cannot be used."""

from __future__ import annotations

from pathlib import Path
from typing import Literal

Problem = Literal["busy", "corrupt", "newer", "unavailable"]


class StorageError(Exception):
    def __init__(self, problem: Problem, message: str) -> None:
        super().__init__(message)
        self.problem = problem


def newer_format(path: Path, found: int, known: int) -> StorageError:
    return StorageError(
        "newer",
        f"{path} is from a newer Switchyard (format {found}; this one knows {known}) and is left untouched. "
        "Update Switchyard, or move the file away.",
    )
