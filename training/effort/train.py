"""Fit the effort heads and write their weights: `python training/effort/train.py`. It needs the embeddings feature."""

from __future__ import annotations

import argparse
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import corpus
import numpy as np
from scipy.linalg import inv
from sklearn.cluster import KMeans
from sklearn.decomposition import TruncatedSVD

from hermes_switchyard.storage.weights import write_weights
from hermes_switchyard.text.language import is_english
from hermes_switchyard_effort import heads
from hermes_switchyard_effort.evaluation import score
from hermes_switchyard_effort.heads import Head, Meanings, Odds, Words
from hermes_switchyard_effort.judge import is_consequential, judge
from hermes_switchyard_effort.traits import traits_of
from hermes_switchyard_embeddings.local import DEFAULT_MODEL, MULTILINGUAL_MODEL, LocalEmbedder

SEED = 0
FOLDS = 10
SUBJECTS = 300
DIMENSIONS = 128
RIDGE = 0.1
WRONGLY_MEDIUM = 0.001
LOW, MEDIUM, KEEP = map(Odds._fields.index, ("low", "medium", "keep"))


class Design(NamedTuple):
    embedder: str | None
    wrongly_low: dict[str, float]
    """The share of held-out `keep` rows that the bar lets through: well under the 1% we allow on unseen turns."""
    centred: bool = False
    """For a model whose vectors all lean one way."""


DESIGNS = {
    "lexical": Design(None, {"english": 0.0055, "other": 0.002}),
    "semantic": Design(DEFAULT_MODEL, {"english": 0.004, "other": 0.002}),
    "multilingual": Design(MULTILINGUAL_MODEL, {"other": 0.004}, centred=True),
}


def index_traits(texts: Sequence[str]) -> dict[str, np.ndarray]:
    postings = defaultdict(list)
    for example, text in enumerate(texts):
        for trait, value in traits_of(text).items():
            postings[trait].append((example, value))
    traits = sorted(postings)
    examples, values = zip(*(posting for trait in traits for posting in postings[trait]), strict=True)
    return {
        "traits": np.array(traits, np.uint32),
        "starts": np.cumsum([0, *(len(postings[trait]) for trait in traits)], dtype=np.int32),
        "examples": np.array(examples, np.uint16),
        "values": np.array(values, np.float16),
    }


def compress(vectors: np.ndarray, *, centred: bool) -> dict[str, np.ndarray]:
    centre = vectors.mean(axis=0) * centred
    projection = TruncatedSVD(DIMENSIONS, algorithm="arpack", random_state=SEED).fit(vectors - centre).components_.T
    reduced = (vectors - centre) @ projection
    reduced /= np.linalg.norm(reduced, axis=1, keepdims=True)
    return {
        "centre": centre,
        "projection": projection,
        "vectors": np.round(reduced * heads.VECTOR_SCALE).astype(np.int8),
    }


class Ridge:
    """Kernel ridge regression. One inverse gives the fit and, exactly, each fit that leaves a group of rows out."""

    def __init__(self, distances: np.ndarray, labels: np.ndarray) -> None:
        self._targets = np.eye(len(Odds._fields), dtype=np.float32)[labels]
        likeness = np.exp(-distances)
        likeness[np.diag_indices_from(likeness)] += RIDGE
        self._inverse = inv(likeness, overwrite_a=True, assume_a="pos")
        self.duals = self._inverse @ self._targets

    def held_out(self, groups: np.ndarray) -> np.ndarray:
        scores = self._targets.copy()
        for group in np.unique(groups):
            rows = np.flatnonzero(groups == group)
            scores[rows] -= np.linalg.solve(self._inverse[np.ix_(rows, rows)], self.duals[rows])
        return heads.softmax(scores)


def set_bars(odds: np.ndarray, rows: Sequence[corpus.Row], wrongly_low: float) -> tuple[float, float]:
    labels = np.array([row.label for row in rows])
    odds = odds * np.array([[not is_consequential(row.text)] for row in rows])
    ease = odds[:, LOW] + odds[:, MEDIUM]
    keep = labels == "keep"
    low = float(np.quantile(odds[keep, LOW], 1 - wrongly_low))
    medium = float(np.quantile((ease * (odds[:, LOW] < low))[keep], 1 - WRONGLY_MEDIUM))
    lowered = (odds[:, LOW] >= low) | (ease >= medium)
    counts = (f"{label} {lowered[labels == label].sum()}/{(labels == label).sum()}" for label in Odds._fields)
    print(f"  bars {low:.3f} and {medium:.3f}; lowered when held out: {', '.join(counts)}")
    return round(low, 5), round(medium, 5)


def train(embedders: dict[str, LocalEmbedder]) -> None:
    written = corpus.written()
    varied, sources = zip(*corpus.variations(written, SEED), strict=True)
    rows = [*written, *varied]
    texts, labels = [row.text for row in rows], np.array([Odds._fields.index(row.label) for row in rows])
    print(f"{len(written)} written rows and {len(varied)} variations")
    vectors = {name: embedder.embed_many(texts, cache=True) for name, embedder in embedders.items()}

    # Rows in other languages often say the same thing, so those on one subject are held out together.
    subjects = KMeans(SUBJECTS, random_state=SEED).fit_predict(vectors[MULTILINGUAL_MODEL][: len(written)])
    groups = {"english": np.random.default_rng(SEED).permutation(len(written)) % FOLDS, "other": subjects}
    english = np.array([row.kind != "languages" and is_english(row.text) for row in written])
    checked = {"english": np.flatnonzero(english), "other": np.flatnonzero(~english)}

    words = Words(**save("words", index_traits(texts)))
    by_words = 1 - np.stack([words.likeness(text, len(texts)) for text in texts])
    described = {}
    for name, design in DESIGNS.items():
        distances, arrays = by_words.copy(), {}
        if design.embedder:
            arrays = compress(vectors[design.embedder], centred=design.centred)
            reduced = Meanings(**arrays).vectors
            distances += 1 - reduced @ reduced.T
        ridge, bars = Ridge(distances, labels), {}
        for language, wrongly_low in design.wrongly_low.items():
            print(f"{name}, {language}")
            with_variations = np.concatenate([groups[language], groups[language][list(sources)]])
            odds = ridge.held_out(with_variations)[checked[language]]
            bars[language] = set_bars(odds, [written[row] for row in checked[language]], wrongly_low)
        save(name, {"duals": ridge.duals.T.copy(), **arrays})
        described[name] = {"embedder": design.embedder, "bars": bars}
    write_weights(heads.WEIGHTS, {"heads": described}, version=heads.FORMAT, inputs=heads.inputs())


def save(name: str, arrays: dict[str, np.ndarray]) -> dict[str, np.ndarray]:
    np.savez_compressed(heads.WEIGHTS.with_name(f"{name}.npz"), **arrays)
    return arrays


def check_follow_ups(embedders: dict[str, LocalEmbedder]) -> None:
    rows = corpus.conversations()
    for name, head in {"words": Head(), "meaning": Head(*embedders.values())}.items():
        labels = score(rows, [judge(head, row["text"], [row["previous"]]) for row in rows])["labels"]
        counts = (f"{label} {count['lowered']}/{count['rows']}" for label, count in labels.items())
        print(f"follow-ups lowered by {name}: {', '.join(counts)}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--vectors", type=Path, help="a folder in which to cache sentence vectors")
    folder = parser.parse_args().vectors
    embedders = {name: LocalEmbedder(name, folder).fetch() for name in (DEFAULT_MODEL, MULTILINGUAL_MODEL)}
    train(embedders)
    check_follow_ups(embedders)


if __name__ == "__main__":
    main()
