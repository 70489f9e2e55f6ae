"""The fitted weights, and the little arithmetic that applies them. `training/routing/fit.py` writes the file."""

from __future__ import annotations

from collections.abc import Mapping
from functools import cache
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from hermes_switchyard import Embedder
from hermes_switchyard.storage.weights import read_weights
from hermes_switchyard.text.ranking import STEMMER, STOP_WORDS

from .index import Floats
from .lexicon import DATA
from .request import Request
from .signals import REQUEST_SIGNALS, Signals, skill_signals

WEIGHTS, VERSION = DATA / "weights.json", 2
INPUTS = {"terms": [STEMMER], "skill signals": skill_signals(by_meaning=True), "request signals": REQUEST_SIGNALS}
LEXICAL = "lexical"
RIGHT, WRONG, NO_SKILL = range(3)

_BLEND_SHARPNESS = 12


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


class Intent(NamedTuple):
    """Whether a request sounds like one for a skill, whatever the catalog holds."""

    phrasing: Mapping[str, float]
    meaning: Floats

    def __call__(self, request: Request, vector: Floats | None) -> list[float]:
        scores = [sum(self.phrasing.get(cue, 0.0) for cue in phrasing(request))]
        return scores if vector is None else [*scores, float(self.meaning[:-1] @ vector + self.meaning[-1])]


class Weights(NamedTuple):
    intent: Intent
    order: Network
    """Scores one candidate."""
    gate: Network
    """Judges the best: `RIGHT`, `WRONG` or `NO_SKILL`."""


def phrasing(request: Request) -> list[str]:
    """How a request is put: it tells asking about a thing from asking to do it."""
    words = request.words[:60]
    cues = ["^", *(f"^{' '.join(words[:size])}" for size in (1, 2)), *words]
    cues += [f"{first} {second}" for first, second in pairwise(words) if first in STOP_WORDS or second in STOP_WORDS]
    cues += ["?"] * request.ask.endswith("?")
    return list(dict.fromkeys(cues))


def scores_of(found: Signals, order: Network) -> Floats:
    """The candidates' log-odds. Among bare descriptions the plain blend orders better than the fitted network."""
    scores, blend = order(found.skills)[:, 0], found.skills[:, 0]
    return np.asarray(scores[0] + _BLEND_SHARPNESS * (blend - blend[0])) if found.bare else scores


def gate_input(skills: Floats, scores: Floats, about: Floats, intent: list[float]) -> Floats:
    """`skills` and `scores` are the candidates' signals and order, best first."""
    rivals = np.append(scores[1:], [scores[0] - 8] * 2)
    margins = np.minimum(scores[0] - rivals[:2], 8)
    return np.concatenate([skills[0], [scores[0], softmax(scores)[0]], margins, about, intent])


def softmax(scores: Floats) -> Floats:
    odds = np.exp(scores - scores.max(-1, keepdims=True))
    return np.asarray(odds / odds.sum(-1, keepdims=True))


def usable(embedder: Embedder | None) -> Embedder | None:
    """The embedder, if it is loaded and weights were fitted to it."""
    return embedder if embedder and embedder.ready() and embedder.name in fitted() else None


@cache
def fitted() -> Mapping[str, Weights]:
    """By the name of the embedder that they were fitted to, or `LEXICAL`."""
    stored = read_weights(WEIGHTS, version=VERSION, inputs=INPUTS)
    return {
        name: Weights(
            Intent(stored["phrasing"], np.array(tier["meaning"])), _network(tier["order"]), _network(tier["gate"])
        )
        for name, tier in stored["tiers"].items()
    }


def _network(stored: Mapping[str, Any]) -> Network:
    return Network(**{name: np.array(values) for name, values in stored.items()})
