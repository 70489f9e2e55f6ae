"""The record of Hermes's own settings that opt-ins have borrowed, and what is due to change."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from ..storage import JsonFile, dig
from . import SETTINGS_PATH, data_folder


class Loan(NamedTuple):
    opt_in: str
    ours: object
    theirs: object = None
    """What the user had. `None` if they had not set it."""
    held: bool = True

    def as_before(self) -> str:
        return "its default" if self.theirs is None else str(self.theirs)


# What the `setup` of 0.1.0 wrote, with no record of what it replaced. Nothing needs the raised limit any more.
_UNRECORDED = {
    "tool_output.max_bytes": Loan("", 1_200_000),
    "context.engine": Loan("context_governor", "jev"),
    "auxiliary.approval.provider": Loan("smart_approval_provider", "switchyard-approvals"),
}


def read(home: Path, config: Mapping[str, Any]) -> dict[str, Loan]:
    """By the setting's dotted path."""
    settings: Any = dig(config, SETTINGS_PATH)
    # `setup` always wrote the opt-in too. Without it, the user chose the value by hand.
    known = {"", *settings} if isinstance(settings, Mapping) else {""}
    loans = {path: loan for path, loan in _in_place(config).items() if loan.opt_in in known}
    for path, fields in _file(home).read().items():
        if isinstance(fields, Mapping) and fields.keys() == set(Loan._fields):
            loans[path] = Loan(**fields)
    return loans


def set_by_hand(home: Path, config: Mapping[str, Any]) -> dict[str, object]:
    """Settings that name something of Switchyard's, and are not on loan."""
    loans = read(home, config)
    return {path: loan.ours for path, loan in _in_place(config).items() if path not in loans}


def record(home: Path, loans: Mapping[str, Loan]) -> None:
    _file(home).write({path: loan._asdict() for path, loan in loans.items()})


def due(loans: Mapping[str, Loan], acting: set[str]) -> dict[str, Loan]:
    """Those that are held for an opt-in that is not `acting`, or the other way round."""
    return {path: loan for path, loan in loans.items() if loan.held != (loan.opt_in in acting)}


def move(
    loans: Mapping[str, Loan], written: Mapping[str, Any], acting: set[str]
) -> tuple[dict[str, object], dict[str, Loan]]:
    """The values to write in `config.yaml`, and the loans as they will then be."""
    changes, after = {}, dict(loans)
    for path, loan in due(loans, acting).items():
        expected, wanted = (loan.ours, loan.theirs) if loan.held else (loan.theirs, loan.ours)
        if dig(written, keys(path)) == expected:  # anything else is a later choice of the user's
            after[path] = loan._replace(held=not loan.held)
            if wanted != expected:
                changes[path] = wanted
    return changes, after


def keys(path: str) -> tuple[str, ...]:
    return tuple(path.split("."))


def _in_place(config: Mapping[str, Any]) -> dict[str, Loan]:
    return {path: loan for path, loan in _UNRECORDED.items() if dig(config, keys(path)) == loan.ours}


def _file(home: Path) -> JsonFile:
    return JsonFile(data_folder(home) / "borrowed-settings.json", version=1)
