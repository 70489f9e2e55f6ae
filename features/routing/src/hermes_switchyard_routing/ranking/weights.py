"""The fitted weights, and the little arithmetic that applies them. `training/routing/fit.py` writes the files."""

from __future__ import annotations

import re
from collections.abc import Mapping
from functools import cache
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from hermes_switchyard import Embedder
from hermes_switchyard.storage.weights import Inputs, read_weights
from hermes_switchyard.text.ranking import STEMMER, STOP_WORDS

from .index import Floats
from .lexicon import DATA
from .request import Request
from .signals import REQUEST_SIGNALS, Signals, skill_signals

FOLDER, VERSION = DATA / "weights", 3
LEXICAL = "lexical"
"""In place of an embedder's name, for the weights that go by words alone."""
RIGHT, WRONG, NO_SKILL = range(3)
INTENTS = ("needs_skill", "work_in_hand")
REWORDING_SIGNALS = ("words", "meaning")

_BLEND_SHARPNESS = 12
_WIDEST_MARGIN = 8
_PHRASING_WORDS = 60


class Network(NamedTuple):
    """One small hidden layer, as scikit-learn's `MLPClassifier` fits it. It gives log-odds."""

    mean: Floats
    scale: Floats
    inner: Floats
    inner_bias: Floats
    outer: Floats
    bias: Floats

    def __call__(self, rows: Floats) -> Floats:
        rows = (rows - self.mean) / self.scale
        return np.tanh(rows @ self.inner + self.inner_bias) @ self.outer + self.bias


class Probe(NamedTuple):
    """The log-odds that a request has one of the `INTENTS`, whatever the catalog holds."""

    phrasing: Mapping[str, float]
    meaning: Floats
    bias: float

    def __call__(self, cues: list[str], vector: Floats | None) -> float:
        by_meaning = 0.0 if vector is None else float(self.meaning @ vector)
        return self.bias + sum(self.phrasing.get(cue, 0.0) for cue in cues) + by_meaning


class Weights(NamedTuple):
    probes: list[Probe]
    order: Network
    """Scores one candidate."""
    gate: Network
    """Judges the best: `RIGHT`, `WRONG` or `NO_SKILL`."""
    rewording: list[float]
    """The log-odds that two requests are one in other words: a bias, then a slope for each of its signals."""
    multilingual: bool
    """The embedder reads other languages, and requests in them were fitted."""

    def intents(self, request: Request, vector: Floats | None) -> list[float]:
        cues = phrasing(request)
        return [probe(cues, vector) for probe in self.probes]


def phrasing(request: Request) -> list[str]:
    """How a request is put: it tells asking about a thing from asking to do it."""
    words = request.words[:_PHRASING_WORDS]
    cues = [*(f"^{' '.join(words[:size])}" for size in (1, 2)), *words]
    cues += [f"{first} {second}" for first, second in pairwise(words) if first in STOP_WORDS or second in STOP_WORDS]
    cues += [mark for mark in ("?", ":") if request.ask.endswith(mark)]
    cues += [mark for mark in ("`", "*.", "_") if mark in request.ask]
    return list(dict.fromkeys(cues))


def scores_of(found: Signals, order: Network) -> Floats:
    """The candidates' log-odds. Among bare descriptions the plain blend orders better than the fitted network."""
    scores, blend = order(found.skills)[:, 0], found.skills[:, 0]
    return np.asarray(scores[0] + _BLEND_SHARPNESS * (blend - blend[0])) if found.bare else scores


def gate_input(skills: Floats, scores: Floats, about: Floats, intents: list[float]) -> Floats:
    """`skills` and `scores` are the candidates' signals and order, best first."""
    rivals = np.append(scores[1:], [-np.inf, -np.inf])
    margins = np.minimum(scores[0] - rivals[:2], _WIDEST_MARGIN)
    return np.concatenate([skills[0], [scores[0], softmax(scores)[0]], margins, about, intents])


def softmax(scores: Floats) -> Floats:
    odds = np.exp(scores - scores.max(-1, keepdims=True))
    return np.asarray(odds / odds.sum(-1, keepdims=True))


def usable(embedder: Embedder | None) -> Embedder | None:
    """The embedder, if it is loaded and weights were fitted to it."""
    return embedder if embedder and embedder.ready() and _is_shipped(embedder.name) else None


def path_for(embedder: str) -> Path:
    return FOLDER / f"{re.sub(r'[^a-z0-9.]+', '-', embedder.lower()).strip('-')[:100]}.json"


def inputs_for(embedder: str) -> Inputs:
    return {
        "embedder": [embedder],
        "terms": [STEMMER],
        "skill signals": skill_signals(by_meaning=embedder != LEXICAL),
        "request signals": REQUEST_SIGNALS,
        "intents": INTENTS,
        "rewording signals": REWORDING_SIGNALS,
    }


@cache
def _is_shipped(embedder: str) -> bool:
    return path_for(embedder).is_file()


@cache
def shipped(embedder: str) -> Weights:
    """The weights that were fitted to the embedder of this name, or to `LEXICAL`."""
    stored = read_weights(path_for(embedder), version=VERSION, inputs=inputs_for(embedder))
    probes = [Probe(probe["phrasing"], np.array(probe["meaning"]), probe["bias"]) for probe in stored["probes"]]
    order, gate = _network(stored["order"]), _network(stored["gate"])
    return Weights(probes, order, gate, stored["rewording"], stored.get("multilingual", False))


def _network(stored: Mapping[str, Any]) -> Network:
    return Network(**{name: np.array(values) for name, values in stored.items()})
