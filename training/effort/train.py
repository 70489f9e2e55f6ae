"""Fit the effort heads and write their weights: `python training/effort/train.py`. It needs the embeddings feature."""

from __future__ import annotations

import argparse
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import corpus
import numpy as np
from sklearn.decomposition import TruncatedSVD
from sklearn.kernel_ridge import KernelRidge
from sklearn.model_selection import PredefinedSplit, cross_val_predict

from hermes_switchyard.storage.weights import write_weights
from hermes_switchyard_effort import heads
from hermes_switchyard_effort.evaluation import score
from hermes_switchyard_effort.heads import Head, Odds, Weights
from hermes_switchyard_effort.judge import is_consequential, judge
from hermes_switchyard_effort.traits import traits_of
from hermes_switchyard_embeddings.local import LocalEmbedder

SEED = 0
FOLDS = 10
DIMENSIONS = 128
RIDGE = 0.1
# The share of held-out `keep` rows that each bar lets through. Together well under the 1% we allow on unseen turns.
# The semantic head lowers enough easy turns to afford the stricter bar.
WRONGLY_LOW, WRONGLY_MEDIUM = {"lexical": 0.004, "semantic": 0.0025}, 0.001
LOW, MEDIUM, KEEP = map(Odds._fields.index, ("low", "medium", "keep"))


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


def compress(vectors: np.ndarray) -> dict[str, np.ndarray]:
    projection = TruncatedSVD(DIMENSIONS, algorithm="arpack", random_state=SEED).fit(vectors).components_.T
    reduced = vectors @ projection
    reduced /= np.linalg.norm(reduced, axis=1, keepdims=True)
    return {"projection": projection, "vectors": np.round(reduced * heads.VECTOR_SCALE).astype(np.int8)}


def fit(distances: np.ndarray, labels: np.ndarray, folds: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The dual weights, and each row's odds from a fit that left its fold out."""
    targets = np.eye(len(Odds._fields), dtype=np.float32)[labels]
    likeness, model = np.exp(-distances), KernelRidge(alpha=RIDGE, kernel="precomputed")
    held_out = cross_val_predict(model, likeness, targets, cv=PredefinedSplit(folds))
    return model.fit(likeness, targets).dual_coef_.T, heads.softmax(held_out)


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
    return low, medium


def train(embedder: LocalEmbedder) -> dict[str, Any]:
    written = corpus.written()
    varied, sources = zip(*corpus.variations(written, SEED), strict=True)
    rows = [*written, *varied]
    folds = np.random.default_rng(SEED).permutation(len(written)) % FOLDS
    folds = np.concatenate([folds, folds[list(sources)]])  # a variation is held out with its source
    texts, labels = [row.text for row in rows], np.array([Odds._fields.index(row.label) for row in rows])
    print(f"{len(written)} written rows and {len(varied)} variations")

    stored = index_traits(texts) | compress(embedder.embed_many(texts, cache=True))
    stored |= {"embedder": embedder.name, "duals": np.zeros(0), "bars": np.zeros(0)}
    weights = Weights.unpack(stored)
    by_words = 1 - np.stack([weights.word_likeness(text) for text in texts])
    duals, bars = [], []
    for name, distances in (("lexical", by_words), ("semantic", by_words + 1 - weights.vectors @ weights.vectors.T)):
        print(name)
        fitted, held_out = fit(distances, labels, folds)
        duals.append(fitted)
        bars.append(set_bars(held_out[: len(written)], written, WRONGLY_LOW[name]))
    return stored | {"duals": np.array(duals, np.float32), "bars": np.round(bars, 5).tolist()}


def check_follow_ups(weights: Weights, embedder: LocalEmbedder) -> None:
    rows = corpus.conversations()
    for head in (Head(weights), Head(weights, embedder)):
        labels = score(rows, [judge(head, row["text"], [row["previous"]]) for row in rows])["labels"]
        counts = (f"{label} {count['lowered']}/{count['rows']}" for label, count in labels.items())
        print(f"follow-ups lowered by the {head.name} head: {', '.join(counts)}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--vectors", type=Path, help="a folder in which to cache sentence vectors")
    options = parser.parse_args()
    embedder = LocalEmbedder(cache_dir=options.vectors).fetch()
    stored = train(embedder)
    described = {name: stored.pop(name) for name in ("embedder", "bars")}
    write_weights(heads.WEIGHTS, described, version=heads.FORMAT, inputs=heads.inputs())
    np.savez_compressed(heads.WEIGHTS.with_suffix(".npz"), **stored)
    check_follow_ups(heads.shipped_weights(), embedder)


if __name__ == "__main__":
    main()
