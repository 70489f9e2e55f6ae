"""The fitted weights, in two sets: for words alone, and for words with the meaning that one embedder gives."""

from __future__ import annotations

from functools import cache
from pathlib import Path
from typing import Any

from hermes_switchyard.storage.weights import read_weights

PATH = Path(__file__).parents[1] / "data" / "weights.json"
VERSION = 1
WORD_SIGNALS = ("name_share", "service_named", "overlap", "overlap_lead", "length")
MEANING_SIGNALS = (*WORD_SIGNALS, "cosine", "cosine_lead")
INPUTS = {"defined_by_words": WORD_SIGNALS, "defined_by_meaning": MEANING_SIGNALS}


@cache
def fitted() -> dict[str, Any]:
    return read_weights(PATH, version=VERSION, inputs=INPUTS)
