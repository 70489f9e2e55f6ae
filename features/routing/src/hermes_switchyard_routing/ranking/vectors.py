"""What each skill means, as sentence vectors."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from itertools import chain, islice

import numpy as np
from attrs import frozen

from hermes_switchyard.ranking import STOP_WORDS

from ..skill import Skill, prose, when_to_use
from . import lexicon
from .index import Floats

_BATCH_SKILLS = 32
_PASSAGES = 4
_PASSAGE_CHARS = 250
_SUMMARY_CHARS = 500

Texts = Sequence[Sequence[str]]


@frozen(eq=False, slots=False)
class Vectors:
    embedder: str
    summaries: Floats
    """By skill: its name, description and tags."""
    wholes: Floats
    """By skill: the mean of all its texts."""

    @classmethod
    def of(cls, embedder: str, texts: Iterable[Texts], embed: Callable[[Sequence[str]], Floats]) -> Vectors:
        """`texts` has each skill's `texts_of`, for at least one skill."""
        means = _means(iter(texts), embed)
        first = next(means)
        # Only a few summaries are read on a turn, so they can be in the smaller, slower type.
        row = np.dtype([("summary", np.float16, first[0].shape), ("whole", np.float32, first[1].shape)], align=True)
        both = np.fromiter(chain([first], means), row)  # grown in place: a list would double it
        return cls(embedder, both["summary"], both["whole"])

    @cached_property
    def typical(self) -> Floats:
        """By skill: its likeness to the catalog as a whole. Skills high in it are near to every request."""
        return np.asarray(self.wholes @ self.wholes.mean(0))


def texts_of(skill: Skill, examples: Callable[[Skill], lexicon.Examples] = lexicon.examples) -> Texts:
    """A skill's summary, passages and example requests. The three groups count equally."""
    name = re.sub(r"[-_]|(?<=[a-z]{2})(?=[A-Z])", " ", skill.name)
    summary = f"{name}: {skill.description} {', '.join(skill.tags)}".strip()[:_SUMMARY_CHARS]
    room = _PASSAGES * _PASSAGE_CHARS
    opening = prose(f"{when_to_use(skill.body)[: room // 2]}\n{skill.body[: 4 * room]}")[:room]
    passages = [opening[start : start + _PASSAGE_CHARS] for start in range(0, len(opening), _PASSAGE_CHARS)]
    return [[summary], passages, list(examples(skill).requests) or _restated(skill.description)]


def _restated(description: str) -> list[str]:
    """In place of examples: a description is nearer to requests when it is put as one, or as its keywords."""
    description = description[:_PASSAGE_CHARS]
    keywords = " ".join(word for word in re.findall(r"\w+", description.lower()) if word not in STOP_WORDS)
    return [f"Can you help me with this? {description}", keywords] if keywords else []


def _means(texts: Iterator[Texts], embed: Callable[[Sequence[str]], Floats]) -> Iterator[tuple[Floats, Floats]]:
    while batch := list(islice(texts, _BATCH_SKILLS)):
        rows = iter(embed([text for groups in batch for group in groups for text in group]))
        for groups in batch:
            means = [_unit(np.sum(list(islice(rows, len(group))), 0)) for group in groups if group]
            yield means[0], _unit(np.sum(means, 0))


def _unit(vector: Floats) -> Floats:
    return vector / max(float(np.linalg.norm(vector)), 1e-6)
