"""Fit the passage ranker's weights: `python training/prefetch/fit.py`.

`requests.jsonl` and `documents/` are fictional, and were written and labelled by a language model. `languages.jsonl`
holds some of the requests in other languages: its odd lines are fitted, and its even lines are held out.
"""

import argparse
import json
import tempfile
from collections import defaultdict
from pathlib import Path
from unittest.mock import patch

import numpy as np
from sklearn.linear_model import LogisticRegression

from hermes_switchyard.storage.weights import write_weights
from hermes_switchyard.text.language import is_english
from hermes_switchyard_embeddings.local import DEFAULT_MODEL, MULTILINGUAL_MODEL, LocalEmbedder
from hermes_switchyard_prefetch import intent, meaning, passages, ranking, sources
from hermes_switchyard_prefetch.listing import Listing
from hermes_switchyard_prefetch.lookup import understand

HERE = Path(__file__).parent
RIDGE = {DEFAULT_MODEL: 0.3, MULTILINGUAL_MODEL: 0.03}  # the latter's cosines span a third of the range
WRONG_PASSAGES = 15


def requests(name):
    return [json.loads(line) for line in (HERE / name).read_text("utf-8").splitlines()]


def examples(embedder, rows):
    """The signals of each look-up's right passage and likeliest wrong ones, with their labels."""
    listing = Listing(HERE / "documents")
    listing.refresh()
    for path in listing:
        embedder.embed_many(meaning.gists(passages.split(sources.read(listing.root, path))), cache=True)
    for row in rows:
        answer = row["answer_contains"]
        if not (answer or row["kind"] == "absent"):
            continue
        with patch.object(intent, "objection", lambda *_: None):
            lookup = understand(row["request"], listing)
        candidates = ranking.rank(lookup.question, lookup.sources, embedder).candidates
        # Not by chance, which depends on the weights that are being replaced.
        candidates.sort(key=lambda c: (-c.signals["coverage"] - c.signals.get("cosine", 0), c.passage.start))
        for position, candidate in enumerate(candidates):
            is_right = bool(answer) and answer in candidate.passage.text
            if is_right or position < WRONG_PASSAGES:
                yield candidate.signals, is_right


def logistic(rows, names, ridge):
    inputs = [[signals[name] for name in names] for signals, _ in rows]
    model = LogisticRegression(C=1 / ridge, solver="newton-cholesky").fit(inputs, [label for _, label in rows])
    weights = np.append(model.intercept_, model.coef_[0]).round(2).tolist()
    return dict(zip(["bias", *names], weights, strict=True))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--vectors", type=Path, help="a folder in which to cache sentence vectors")
    folder = parser.parse_args().vectors
    usual = requests("requests.jsonl")
    foreign = [row for row in usual if not is_english(row["request"])] + requests("languages.jsonl")[::2]
    asked = {DEFAULT_MODEL: usual, MULTILINGUAL_MODEL: foreign}

    # Gathering ranks passages, and the shipped weights may be for other inputs: so it goes by coverage alone.
    by_coverage = defaultdict(float, bias=-3.0, coverage=2.0)
    fitted = {"multilingual": [MULTILINGUAL_MODEL], "words": by_coverage, "meaning": dict.fromkeys(asked, by_coverage)}
    rows = {}
    with tempfile.TemporaryDirectory() as scratch, patch.object(ranking, "weights", lambda: fitted):
        for name in asked:
            embedder = LocalEmbedder(name, folder or Path(scratch)).fetch()
            rows[name] = [row for row in examples(embedder, asked[name]) if "cosine" in row[0]]
    fitted["words"] = logistic(rows[DEFAULT_MODEL], ranking.BY_WORDS, RIDGE[DEFAULT_MODEL])
    fitted["meaning"] = {name: logistic(rows[name], ranking.BY_MEANING, RIDGE[name]) for name in asked}
    write_weights(ranking.WEIGHTS, fitted, version=ranking.VERSION, inputs=ranking.INPUTS)


if __name__ == "__main__":
    main()
