"""What a script has done to its own shell so far: the folders it entered and the variables it set."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import islice, product
from math import prod
from typing import Literal

from attrs import evolve, frozen

from .words import EXPANSION, UNKNOWN

Certainty = Literal["succeeded", "ran", "maybe"]
"""What is known of an earlier step when a later one runs: `a && b`, `a; b` and `x && a; b`."""

FOLDER = "PWD"
"""The variable that a `cd` sets."""
_MAX_CHANGES = 48
_MAX_VARIANTS = 32
_MAX_VALUE_CHARS = 4000


@frozen
class Change:
    name: str
    values: tuple[str, ...]
    """A loop gives its variable several."""
    certainty: Certainty = "succeeded"


@frozen
class State:
    changes: tuple[Change, ...] = ()

    @property
    def moves(self) -> tuple[Change, ...]:
        return tuple(change for change in self.changes if change.name == FOLDER)

    @property
    def variables(self) -> dict[str, str]:
        changes = (change for change in self.changes if change.name != FOLDER)
        return {change.name: " ".join(change.values) for change in changes}

    def setting(self, name: str, *values: str) -> State:
        filled = [variant[0][:_MAX_VALUE_CHARS] for value in values for variant in self.variants([value])]
        changes = (*self.changes, Change(name, tuple(dict.fromkeys(filled))[: _MAX_VARIANTS + 1]))
        if len(changes) > _MAX_CHANGES:
            # A variable that is forgotten is unknown again, but a forgotten `cd` must leave its mark.
            lost = any(change.name == FOLDER for change in changes[:2])
            changes = (Change(FOLDER, (UNKNOWN,)), *changes[2:]) if lost else changes[2:]
        return State(changes)

    def doubting(self, before: State, certainty: Certainty) -> State:
        """This state, with what changed since `before` no surer than `certainty`."""
        if self is before:
            return self
        old = set(map(id, before.changes))
        sure = (id(change) in old or change.certainty == "maybe" for change in self.changes)
        pairs = zip(self.changes, sure, strict=True)
        return State(tuple(change if kept else evolve(change, certainty=certainty) for change, kept in pairs))

    def variants(self, words: Sequence[str]) -> Iterator[list[str]]:
        """The words with each combination of the values that their variables may have."""
        names = list(dict.fromkeys(name for word in words for name in EXPANSION.findall(word))) if self.changes else []
        choices = {name: values for name in names if (values := self._values(name))}
        if not choices or prod(map(len, choices.values())) > _MAX_VARIANTS:
            yield list(words)
        for chosen in islice(product(*choices.values()), _MAX_VARIANTS) if choices else ():
            known = dict(zip(choices, chosen, strict=True))
            yield [_filled(word, known) for word in words]

    def _values(self, name: str) -> list[str | None]:
        """`None` stands for whatever the variable held before the script."""
        values: list[str | None] = []
        for change in reversed(self.changes):
            if change.name == name:
                values += change.values
                if change.certainty != "maybe":
                    return list(dict.fromkeys(values))
        return [None, *dict.fromkeys(values)] if values else []


def _filled(word: str, known: dict[str, str | None]) -> str:
    return EXPANSION.sub(lambda found: found[0] if (value := known.get(found[1])) is None else value, word)
