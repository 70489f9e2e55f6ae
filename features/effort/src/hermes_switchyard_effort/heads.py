"""The learned part: kernel ridge regression over the training examples, with or without a sentence vector.

A message is scored by its likeness to each example, so one that is like none of them gets no confident score.
"""

from __future__ import annotations

from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from attrs import field, frozen

from hermes_switchyard.storage.weights import Inputs, read_weights
from hermes_switchyard.text.language import is_english

from .traits import trait_names, traits_of

if TYPE_CHECKING:
    from numpy.typing import NDArray

    from hermes_switchyard import Embedder

    Floats = NDArray[np.float32]

FORMAT = 3
WEIGHTS = Path(__file__).parent / "data" / "weights.json"
"""Names the inputs and describes each head. The arrays are beside it, in `words.npz` and a file for each head."""
VECTOR_SCALE = 127  # example vectors are stored as int8
_SHARPNESS = 6.0


class Odds(NamedTuple):
    """They add up to one."""

    low: float
    medium: float
    keep: float
    follows: float
    """The message means nothing without an earlier one: "yes, do it", "and in French?"."""


class Bars(NamedTuple):
    """How sure a head must be that a turn can go lower, for each level. Set by cross-validation."""

    low: float
    medium: float


def _widened(stored: NDArray[Any]) -> Floats:
    return stored.astype(np.float32)


def _unscaled(stored: NDArray[Any]) -> Floats:
    return _widened(stored) / np.float32(VECTOR_SCALE)


@frozen(eq=False)
class Words:
    """The examples' traits."""

    traits: NDArray[np.uint32]
    """Sorted. The examples that have `traits[i]` are `examples[starts[i]:starts[i + 1]]`, with these `values`."""
    starts: NDArray[np.int32]
    examples: NDArray[np.uint16]
    values: Floats = field(converter=_widened)

    def likeness(self, text: str, examples: int) -> Floats:
        traits = traits_of(text)
        wanted, values = np.fromiter(traits, np.uint32), np.fromiter(traits.values(), np.float32)
        places = np.searchsorted(self.traits, wanted).clip(max=len(self.traits) - 1)
        starts = self.starts[places].astype(np.intp)
        lengths = (self.starts[places + 1] - starts) * (self.traits[places] == wanted)
        postings = np.arange(lengths.sum()) + np.repeat(starts - lengths.cumsum() + lengths, lengths)
        shares = self.values.take(postings) * np.repeat(values, lengths)
        return np.bincount(self.examples.take(postings), shares, examples).astype(np.float32)


@frozen(eq=False)
class Meanings:
    """The examples' sentence vectors, in fewer dimensions."""

    centre: Floats
    projection: Floats
    vectors: Floats = field(converter=_unscaled)

    def likeness(self, vector: Floats) -> Floats:
        # einsum, because a matrix product would wake BLAS's threads, which cost more than the sum.
        reduced = np.einsum("i,ij->j", vector - self.centre, self.projection)
        cosines: Floats = np.einsum("ij,j->i", self.vectors, reduced / np.linalg.norm(reduced))
        return cosines


@frozen(eq=False)
class Fit:
    duals: Floats
    """By label, then example."""
    meanings: Meanings | None


@frozen
class Head:
    """Reads each message with the best model that is loaded for its language, or else by its words alone."""

    english: Embedder | None = None
    multilingual: Embedder | None = None

    @classmethod
    def best(cls, english: Embedder | None, multilingual: Embedder | None = None) -> Head:
        return cls(_if_fitted("semantic", english), _if_fitted("multilingual", multilingual))

    def name(self, text: str = "") -> str:
        if self.multilingual and not is_english(text):
            return "multilingual"
        return "semantic" if self.english else "lexical"

    def bars(self, text: str) -> Bars:
        """Fewer examples are in other languages, so more certainty is asked of those."""
        return Bars(*described()[self.name(text)]["bars"]["english" if is_english(text) else "other"])

    def odds(self, text: str) -> Odds:
        name = self.name(text)
        fit, embedder = fit_of(name), self.multilingual if name == "multilingual" else self.english
        # The model first: other features' Python runs meanwhile.
        by_meaning = 1 - fit.meanings.likeness(embedder.embed(text)) if fit.meanings and embedder else 0
        distance = 1 - _words().likeness(text, fit.duals.shape[1]) + by_meaning
        return Odds(*softmax(np.einsum("ij,j->i", fit.duals, np.exp(-distance))).tolist())


def _if_fitted(name: str, embedder: Embedder | None) -> Embedder | None:
    return embedder if embedder and embedder.ready() and embedder.name == described()[name]["embedder"] else None


def softmax(scores: Floats) -> Floats:
    raised = np.exp(_SHARPNESS * scores)
    shares: Floats = raised / raised.sum(axis=-1, keepdims=True)
    return shares


def inputs() -> Inputs:
    return {"traits": trait_names(), "labels": Odds._fields}


@cache
def described() -> Mapping[str, Any]:
    """By head: its `embedder`, and its `bars` for English and for other languages."""
    heads: Mapping[str, Any] = read_weights(WEIGHTS, version=FORMAT, inputs=inputs())["heads"]
    return heads


@cache
def fit_of(name: str) -> Fit:
    arrays = _arrays(name)
    return Fit(arrays.pop("duals"), Meanings(**arrays) if arrays else None)


@cache
def _words() -> Words:
    return Words(**_arrays("words"))


def _arrays(name: str) -> dict[str, Any]:
    with np.load(WEIGHTS.with_name(f"{name}.npz")) as arrays:
        return dict(arrays)
