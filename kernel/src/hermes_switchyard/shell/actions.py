"""What a step can do, and how much each of those things matters."""

from __future__ import annotations

from collections.abc import Mapping
from enum import IntEnum


class Risk(IntEnum):
    READ_ONLY = 0
    REVERSIBLE = 1
    UNKNOWN = 2
    CONSEQUENTIAL = 3

    @property
    def label(self) -> str:
        return self.name.lower()


_ACTIONS = {
    Risk.READ_ONLY: "reads",
    Risk.REVERSIBLE: "edits builds cleans dry_run",
    Risk.UNKNOWN: "unknown script dynamic uses_credential",
    Risk.CONSEQUENTIAL: """destroys discards publishes sends infrastructure machine spends credentials remote_code
        encoded_code listed""",
}
RISKS: Mapping[str, Risk] = {action: risk for risk, actions in _ACTIONS.items() for action in actions.split()}
