"""What each skill means, as sentence vectors."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from itertools import chain, islice

import numpy as np
from attrs import frozen
from numpy.typing import NDArray

from hermes_switchyard.text.ranking import STOP_WORDS

from ..markdown import prose
from ..scope import scope_of
from ..skill import Skill
from . import lexicon
from .index import Floats, Positions

_BATCH_SKILLS = 32
_PASSAGES = 4
_PASSAGE_CHARS = 250
_SUMMARY_CHARS = 500
_STEPS_PER_UNIT = 400  # no component of a sentence vector comes near 127 steps

Texts = Sequence[Sequence[str]]
Rounded = NDArray[np.int8]
"""Unit vectors in a quarter of the memory."""


@frozen(eq=False, slots=False)
class Vectors:
    embedder: str
    summaries: Rounded
    """By skill: its name, description and tags."""
    wholes: Rounded
    """By skill: the mean of all its texts."""

    @classmethod
    def of(cls, embedder: str, texts: Iterable[Texts], embed: Callable[[Sequence[str]], Floats]) -> Vectors:
        """`texts` has each skill's `texts_of`, for at least one skill."""
        means = _means(iter(texts), embed)
        first = next(means)
        both = np.fromiter(chain([first], means), (np.int8, first.shape))  # grown in place: a list would double it
        return cls(embedder, both[:, 0], both[:, 1])

    @cached_property
    def typical(self) -> Floats:
        """By skill: its likeness to the catalog as a whole. Skills high in it are near to every request."""
        return likeness(self.wholes, self.wholes.mean(0, np.float32) / _STEPS_PER_UNIT)

    def among(self, positions: Positions) -> Floats:
        """The likeness of each of these skills to each."""
        rows = self.wholes[positions] / np.float32(_STEPS_PER_UNIT)
        return np.asarray(np.einsum("ik,jk->ij", rows, rows))


def rounded(vectors: Floats) -> Rounded:
    return np.rint(vectors * _STEPS_PER_UNIT).clip(-127, 127).astype(np.int8)


def likeness(rows: Rounded, vector: Floats) -> Floats:
    # einsum, since a matrix product would copy the rows and wake BLAS's threads.
    return np.asarray(np.einsum("ij,j->i", rows, vector) / _STEPS_PER_UNIT)


def texts_of(skill: Skill, examples: Callable[[Skill], lexicon.Examples] = lexicon.examples) -> Texts:
    """A skill's summary, passages and example requests. The three groups count equally."""
    name = re.sub(r"[-_]|(?<=[a-z]{2})(?=[A-Z])", " ", skill.name)
    scope = scope_of(skill.description, skill.body)
    summary = f"{name}: {scope.description} {', '.join(skill.tags)}".strip()[:_SUMMARY_CHARS]
    room = _PASSAGES * _PASSAGE_CHARS
    opening = prose(f"{scope.when[: room // 2]}\n{scope.body[: 4 * room]}")[:room]
    passages = [opening[start : start + _PASSAGE_CHARS] for start in range(0, len(opening), _PASSAGE_CHARS)]
    return [[summary], passages, list(examples(skill).requests) or _restated(scope.description)]


def _restated(description: str) -> list[str]:
    """In place of examples: a description is nearer to requests when it is put as one, or as its keywords."""
    description = description[:_PASSAGE_CHARS]
    keywords = " ".join(word for word in re.findall(r"\w+", description.lower()) if word not in STOP_WORDS)
    return [f"Can you help me with this? {description}", keywords] if keywords else []


def _means(texts: Iterator[Texts], embed: Callable[[Sequence[str]], Floats]) -> Iterator[Rounded]:
    while batch := list(islice(texts, _BATCH_SKILLS)):
        rows = iter(embed([text for groups in batch for group in groups for text in group]))
        for groups in batch:
            means = [_unit(np.sum(list(islice(rows, len(group))), 0)) for group in groups if group]
            both = np.array([means[0], _unit(np.sum(means, 0))])
            yield rounded(both)


def _unit(vector: Floats) -> Floats:
    return vector / max(float(np.linalg.norm(vector)), 1e-6)
