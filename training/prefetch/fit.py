"""Fit the passage ranker's weights: `python training/prefetch/fit.py`.

`requests.jsonl` and `documents/` are fictional, and were written and labelled by a language model.
"""

import json
import tempfile
from pathlib import Path

import numpy as np

from hermes_switchyard_embeddings.local import LocalEmbedder
from hermes_switchyard_prefetch import meaning, passages, ranking, sources, words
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
    inputs = np.array([[1, *(signals[name] for name in names)] for signals, _ in rows], float)
    labels = np.array([label for _, label in rows], float)
    penalty = RIDGE * np.diag([0] + [1] * len(names))
    weights = np.zeros(len(names) + 1)
    for _ in range(25):  # Newton's method
        chance = 1 / (1 + np.exp(-inputs @ weights))
        curvature = (inputs.T * (chance * (1 - chance))) @ inputs + penalty
        weights -= np.linalg.solve(curvature, inputs.T @ (chance - labels) + penalty @ weights)
    return dict(zip(["bias", *names], weights.round(2).tolist(), strict=True))


def main():
    with tempfile.TemporaryDirectory() as cache:
        embedder = LocalEmbedder(cache_dir=Path(cache)).fetch()
        rows = [row for row in examples(embedder) if "cosine" in row[0]]
    names = sorted(rows[0][0])
    fitted = {
        "version": 1,
        "embedder": embedder.name,
        "words": logistic(rows, [name for name in names if not name.startswith("cosine")]),
        "meaning": logistic(rows, names),
    }
    (words.DATA / "weights.json").write_text(json.dumps(fitted, indent=2) + "\n")


if __name__ == "__main__":
    main()
