"""Fit the passage ranker's weights: `python training/prefetch/fit.py`.

`requests.jsonl` and `documents/` are fictional, and were written and labelled by a language model.
"""

import json
import tempfile
from collections import defaultdict
from pathlib import Path
from unittest.mock import patch

import numpy as np
from sklearn.linear_model import LogisticRegression

from hermes_switchyard.storage.weights import write_weights
from hermes_switchyard_embeddings.local import LocalEmbedder
from hermes_switchyard_prefetch import meaning, passages, ranking, sources
from hermes_switchyard_prefetch.listing import Listing
from hermes_switchyard_prefetch.lookup import understand

HERE = Path(__file__).parent
RIDGE = 0.3
WRONG_PASSAGES = 15


def examples(embedder):
    """The signals of each look-up's right passage and likeliest wrong ones, with their labels."""
    listing = Listing(HERE / "documents")
    listing.refresh()
    for path in listing:
        embedder.embed_many(meaning.gists(passages.split(sources.read(listing.root, path))), cache=True)
    for row in map(json.loads, (HERE / "requests.jsonl").read_text("utf-8").splitlines()):
        answer = row["answer_contains"]
        if not (answer or row["kind"] == "absent"):
            continue
        lookup = understand(row["request"], listing)
        candidates = ranking.rank(lookup.question, lookup.sources, embedder).candidates
        # Not by chance, which depends on the weights that are being replaced.
        candidates.sort(key=lambda c: (-c.signals["coverage"] - c.signals.get("cosine", 0), c.passage.start))
        for position, candidate in enumerate(candidates):
            is_right = bool(answer) and answer in candidate.passage.text
            if is_right or position < WRONG_PASSAGES:
                yield candidate.signals, is_right


def logistic(rows, names):
    inputs = [[signals[name] for name in names] for signals, _ in rows]
    model = LogisticRegression(C=1 / RIDGE, solver="newton-cholesky").fit(inputs, [label for _, label in rows])
    weights = np.append(model.intercept_, model.coef_[0]).round(2).tolist()
    return dict(zip(["bias", *names], weights, strict=True))


def main():
    # Gathering ranks passages, and the shipped weights may be for other inputs: so it goes by coverage alone.
    by_coverage = defaultdict(float, bias=-3.0, coverage=2.0)
    with tempfile.TemporaryDirectory() as cache:
        embedder = LocalEmbedder(cache_dir=Path(cache)).fetch()
        provisional = {"embedder": embedder.name, "words": by_coverage, "meaning": by_coverage}
        with patch.object(ranking, "weights", lambda: provisional):
            rows = [row for row in examples(embedder) if "cosine" in row[0]]
    fitted = provisional | {"words": logistic(rows, ranking.BY_WORDS), "meaning": logistic(rows, ranking.BY_MEANING)}
    write_weights(ranking.WEIGHTS, fitted, version=ranking.VERSION, inputs=ranking.INPUTS)


if __name__ == "__main__":
    main()
