"""The lexical index: for each term and skill, how often the term occurs in each field."""

from __future__ import annotations

import zlib
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property

import numpy as np
from attrs import frozen
from numpy.typing import NDArray

from hermes_switchyard.text.ranking import term_counts, terms

from ..scope import scope_of
from ..skill import Skill
from . import lexicon
from .request import pairs

Floats = NDArray[np.floating]
Positions = NDArray[np.integer]

MAX_SKILLS = 50_000
FIELD_NAMES = ("name", "description", "tags", "when", "body", "cues", "examples")
FIELDS = NAME, DESCRIPTION, TAGS, WHEN, BODY, CUES, EXAMPLES = range(7)
_FIELD_WEIGHTS = np.array([3, 2, 2, 0.7, 0.4, 2, 1], np.float32)
_LENGTH_PENALTIES = np.array([0.3, 0.5, 0.3, 0.5, 0.75, 0.3, 0.5], np.float32)
_FIELD_BITS = np.array([1, 2, 2, 2, 5, 1, 3], np.uint16)  # BM25 saturates, so higher counts would add little
_FIELD_SHIFTS = np.cumsum(_FIELD_BITS, dtype=np.uint16) - _FIELD_BITS
_MOST = 2**_FIELD_BITS - 1
_COUNTS = (np.arange(2**16, dtype=np.uint16)[:, None] >> _FIELD_SHIFTS & _MOST).astype(np.uint8)
_SKILL_SHIFT, _TERM_SHIFT = np.uint64(16), np.uint64(32)
_WITHIN_TERM = np.uint64(2**32 - 1)


@frozen(eq=False, slots=False)
class Index:
    keys: NDArray[np.uint64]
    """Sorted: a term's checksum (32 bits), a skill's position (16) and the term's count in each of its fields (16).

    With no vocabulary to keep, indexes merge by sorting.
    """
    lengths: NDArray[np.float32]
    """By skill and field."""

    @classmethod
    def of(cls, skills: Iterable[Skill], examples: Callable[[Skill], lexicon.Examples] = lexicon.examples) -> Index:
        return cls.join([_index_one(skill, examples(skill)) for skill in skills])

    @classmethod
    def join(cls, parts: Sequence[Index]) -> Index:
        """One index of all the parts' skills, in order."""
        parts = parts or [cls(np.empty(0, np.uint64), np.empty((0, len(FIELDS)), np.float32))]
        offsets = np.cumsum([0, *map(len, parts[:-1])]).astype(np.uint64) << _SKILL_SHIFT
        keys = np.concatenate([part.keys + offset for part, offset in zip(parts, offsets, strict=True)])
        keys.sort()
        return cls(keys, np.concatenate([part.lengths for part in parts]))

    def only(self, kept: NDArray[np.bool_]) -> Index:
        positions = _positions(self.keys)
        rows = kept[positions]
        moves = np.cumsum(~kept, dtype=np.uint64) << _SKILL_SHIFT
        return Index(self.keys[rows] - moves[positions[rows]], self.lengths[kept])

    def __len__(self) -> int:
        return len(self.lengths)

    @cached_property
    def scales(self) -> Floats:
        """What one occurrence counts for, by skill and field: BM25F's field weight and length normalisation."""
        typical = np.maximum(self.lengths.sum(0) / np.maximum((self.lengths > 0).sum(0), 1), 1)
        scales = _FIELD_WEIGHTS / (1 - _LENGTH_PENALTIES + _LENGTH_PENALTIES * self.lengths / typical)
        return np.asarray(scales, np.float32)

    def spans(self, wanted: Sequence[str]) -> tuple[Positions, Positions]:
        """Where each term's rows start and end."""
        first = _checksums(wanted) << _TERM_SHIFT
        return np.searchsorted(self.keys, first), np.searchsorted(self.keys, first | _WITHIN_TERM)

    def frequencies(self, start: int, end: int) -> tuple[Positions, Floats]:
        """The skills that have a term, and its weighted frequency in each."""
        positions = _positions(self.keys[start:end])
        return positions, np.einsum("ij,ij->i", _counts(self.keys[start:end]), self.scales.take(positions, axis=0))

    def lookup(self, wanted: Sequence[str], positions: Positions) -> Floats:
        """Counts by term, skill and field."""
        keys = (_checksums(wanted) << _TERM_SHIFT)[:, None] | positions.astype(np.uint64) << _SKILL_SHIFT
        if not len(self.keys):
            return np.zeros((*keys.shape, len(FIELDS)), np.float32)
        found = self.keys.take(np.searchsorted(self.keys, keys), mode="clip")
        return np.asarray(_counts(found) * (found >> _SKILL_SHIFT == keys >> _SKILL_SHIFT)[..., None], np.float32)


def _positions(keys: NDArray[np.uint64]) -> Positions:
    return (keys >> _SKILL_SHIFT).astype(np.uint16)


def _counts(keys: NDArray[np.uint64]) -> NDArray[np.uint8]:
    return _COUNTS.take(keys.astype(np.uint16), axis=0)


def _index_one(skill: Skill, examples: lexicon.Examples) -> Index:
    scope = scope_of(skill.description, skill.body)
    fields = [
        _with_pairs([skill.name]),
        _with_pairs([scope.description]),
        _with_pairs(skill.tags),
        _with_pairs([scope.when]),
        term_counts(scope.body),
        _with_pairs([examples.cues]),
        _with_pairs(examples.requests),
    ]
    checksums, rows = np.unique(_checksums([term for field in fields for term in field]), return_inverse=True)
    counts = np.zeros((len(checksums), len(FIELDS)), np.uint64)
    columns = np.repeat(FIELDS, [len(field) for field in fields])
    counts[rows, columns] = [count for field in fields for count in field.values()]
    packed = (np.minimum(counts, _MOST) << _FIELD_SHIFTS).sum(1)
    return Index(checksums << _TERM_SHIFT | packed, np.array([[field.total() for field in fields]], np.float32))


def _with_pairs(texts: Iterable[str]) -> Counter[str]:
    counts: Counter[str] = Counter()
    for ordered in map(terms, texts):
        counts.update(ordered + pairs(ordered))
    return counts


def _checksums(wanted: Sequence[str]) -> NDArray[np.uint64]:
    return np.fromiter(map(zlib.crc32, map(str.encode, wanted)), np.uint64, len(wanted))
