"""The features that the checkout offers, and which of them the user has asked for."""

from __future__ import annotations

import json
from typing import Any, NamedTuple

from .installation import CHECKOUT, PACKAGES, Installation, write_record

_RECORD = PACKAGES / "choices.json"
_VERSION = 1
# 0.1.0 kept only what it installed. Whoever has all of these did not choose a list.
_FIRST_OFFERED = "approvals computer_use context decisions effort embeddings prefetch routing supervisor workflows"


class Offer(NamedTuple):
    description: str
    needs_hosting: bool
    """It is large and can do nothing without Jev, so it is not installed until hosting is on, or it is named."""
    gates: list[str]
    """The settings that turn on a gate."""


class Choices(NamedTuple):
    folder: str
    """The installation that these belong to. An older version can have replaced it since."""
    named: list[str] | None
    """`None` is all features, including those that an update brings."""
    offered: list[str]
    misfits: list[str]
    """Wanted, but their libraries could not be installed on this machine."""
    version: int = _VERSION

    def save(self) -> None:
        write_record(_RECORD, self._asdict())


def behind(installed: Installation) -> Choices:
    try:
        found = Choices(**json.loads(_RECORD.read_bytes()))
        if (found.folder, found.version) == (installed.folder, _VERSION):
            return found
    except (OSError, ValueError, TypeError):
        pass
    has_all = set(installed.features) >= set(_FIRST_OFFERED.split())
    offered = sorted({*_FIRST_OFFERED.split(), *installed.features})
    return Choices(installed.folder, None if has_all else installed.features, offered, misfits=[])


def offers() -> dict[str, Offer]:
    import tomllib  # not on the path of a normal start

    files = sorted(CHECKOUT.glob("features/*/pyproject.toml"))
    return {file.parent.name: _offer(tomllib.loads(file.read_text(encoding="utf-8"))) for file in files}


def _offer(declared: dict[str, Any]) -> Offer:
    project = declared["project"]
    return Offer(
        description=project["description"].removesuffix(", for Hermes Switchyard"),
        needs_hosting=declared.get("tool", {}).get("switchyard", {}).get("needs-hosting", False),
        gates=list(project["entry-points"].get("hermes_switchyard.gates", ())),
    )


def parse(answer: str, offered: list[str]) -> list[str] | None:
    """The features that an answer names, or `None` for all."""
    names = set(answer.lower().replace("-", "_").replace(",", " ").split())
    unknown = sorted(names - {"all", *offered})
    if unknown or not names:
        raise ValueError(f"no feature is called {next(iter(unknown), '')!r}. Choose from: {', '.join(offered)}")
    return None if "all" in names else [name for name in offered if name in names]


def left_out(installed: Installation) -> dict[str, str]:
    """Each feature that is wanted but not installed, with why, and what to do."""
    chosen = behind(installed)
    retry = f"hermes switchyard setup --features {','.join(chosen.named or ['all'])}"
    reasons = dict.fromkeys(chosen.misfits, f"its libraries could not be installed here. To try again: {retry}")
    if chosen.named is None:
        waiting = (name for name in chosen.offered if name not in (*installed.features, *chosen.misfits))
        reasons |= dict.fromkeys(waiting, "it needs Jev. Once hosting is on, `hermes switchyard setup` adds it")
    return reasons
