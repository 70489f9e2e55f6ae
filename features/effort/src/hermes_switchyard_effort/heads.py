"""The learned part: kernel ridge regression over the training examples, with or without a sentence vector.

A message is scored by its likeness to each example, so one that is like none of them gets no confident score.
"""

from __future__ import annotations

from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from attrs import frozen

from hermes_switchyard.storage.weights import Inputs, read_weights

from .traits import trait_names, traits_of

if TYPE_CHECKING:
    from numpy.typing import NDArray

    from hermes_switchyard import Embedder

    Floats = NDArray[np.float32]

FORMAT = 2
WEIGHTS = Path(__file__).parent / "data" / "weights.json"
"""Names the inputs and the embedder. The arrays are beside it, in `weights.npz`."""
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


@frozen(eq=False)
class Weights:
    embedder: str
    traits: NDArray[np.uint32]
    """Sorted. The examples that have `traits[i]` are `examples[starts[i]:starts[i + 1]]`, with these `values`."""
    starts: NDArray[np.int32]
    examples: NDArray[np.uint16]
    values: Floats
    projection: Floats
    vectors: Floats
    duals: Floats
    """By head (lexical, semantic), then label, then example."""
    bars: Floats

    @classmethod
    def unpack(cls, stored: Mapping[str, Any]) -> Weights:
        widened = {
            "bars": np.array(stored["bars"], np.float32),
            "values": stored["values"].astype(np.float32),
            "vectors": stored["vectors"].astype(np.float32) / VECTOR_SCALE,
        }
        return cls(**{**stored, **widened})

    def word_likeness(self, text: str) -> Floats:
        traits = traits_of(text)
        wanted, values = np.fromiter(traits, np.uint32), np.fromiter(traits.values(), np.float32)
        places = np.searchsorted(self.traits, wanted).clip(max=len(self.traits) - 1)
        starts = self.starts[places].astype(np.intp)
        lengths = (self.starts[places + 1] - starts) * (self.traits[places] == wanted)
        postings = np.arange(lengths.sum()) + np.repeat(starts - lengths.cumsum() + lengths, lengths)
        shares = self.values.take(postings) * np.repeat(values, lengths)
        return np.bincount(self.examples.take(postings), shares, len(self.vectors)).astype(np.float32)


@frozen
class Head:
    weights: Weights
    embedder: Embedder | None = None

    @classmethod
    def best(cls, embedder: Embedder | None) -> Head:
        """The semantic head if `embedder` is loaded and is the one it was fitted to; otherwise the lexical one."""
        weights = shipped_weights()
        return cls(weights, embedder if embedder and embedder.ready() and embedder.name == weights.embedder else None)

    @property
    def name(self) -> str:
        return "semantic" if self.embedder else "lexical"

    @property
    def bars(self) -> Bars:
        return Bars(*self.weights.bars[int(bool(self.embedder))].tolist())

    def odds(self, text: str) -> Odds:
        # einsum, because a matrix product would wake BLAS's threads, which cost more than the sum.
        distance = 1 - self.weights.word_likeness(text)
        if self.embedder:
            vector = np.einsum("i,ij->j", self.embedder.embed(text), self.weights.projection)
            distance += 1 - np.einsum("ij,j->i", self.weights.vectors, vector / np.linalg.norm(vector))
        scores = np.einsum("ij,j->i", self.weights.duals[int(bool(self.embedder))], np.exp(-distance))
        return Odds(*softmax(scores).tolist())


def softmax(scores: Floats) -> Floats:
    raised = np.exp(_SHARPNESS * scores)
    shares: Floats = raised / raised.sum(axis=-1, keepdims=True)
    return shares


def inputs() -> Inputs:
    return {"traits": trait_names(), "labels": Odds._fields}


@cache
def shipped_weights() -> Weights:
    fitted = read_weights(WEIGHTS, version=FORMAT, inputs=inputs())
    with np.load(WEIGHTS.with_suffix(".npz")) as arrays:
        return Weights.unpack({**fitted, **arrays})
