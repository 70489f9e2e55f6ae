"""Fit the heads that tell a look-up from other requests: `python training/prefetch/fit_intent.py`.

`intents/<label>/*.txt` holds one frame a line, written and labelled by a language model. FILE stands for a file's name,
and THING and VALUE are filled in at random. The requests that the ranker is fitted to are used as well.
"""

import argparse
import random
from pathlib import Path

import numpy as np
from fit import requests
from scipy.sparse import hstack
from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GroupKFold, cross_val_predict

from hermes_switchyard.storage.weights import write_weights
from hermes_switchyard_embeddings.local import DEFAULT_MODEL, MULTILINGUAL_MODEL, LocalEmbedder
from hermes_switchyard_prefetch import intent, mentions
from hermes_switchyard_prefetch.listing import Listing

HERE = Path(__file__).parent
KINDS = {"edit": "edit_request", "whole_file": "whole_file_request", "mention_only": "passing_mention"}
THINGS = (
    "retry limit", "timeout", "port", "batch size", "log level", "deadline", "rent", "owner", "cache size", "budget",
    "notice period", "base URL", "threshold", "worker count", "latency", "price", "backup schedule", "quota", "region",
    "max_connections", "update interval", "refund policy", "sample rate", "error message", "dose", "release date",
)  # fmt: skip
VALUES = ("9", "30s", "8080", "true", "debug", "500 MB", "Friday", "2.1", "off", "ten minutes")
FILLINGS = 2
MEANING_SCALE = {DEFAULT_MODEL: 4.0, MULTILINGUAL_MODEL: 8.0}
SMALLEST_WEIGHT = 0.1


def rows():
    """Each as its text, its label, and the frame or request that it came from."""
    chance = random.Random(0)
    for path in sorted(HERE.glob("intents/*/*.txt")):
        for frame in path.read_text("utf-8").splitlines():
            for _ in range(FILLINGS):
                text = frame.replace("THING", chance.choice(THINGS)).replace("VALUE", chance.choice(VALUES))
                yield text.replace("FILE", mentions.FILE), path.parent.name, frame
    listing = Listing(HERE / "documents")
    listing.refresh()
    for row in [*requests("requests.jsonl"), *requests("languages.jsonl")[::2]]:
        if named := [mention for mention in mentions.find(row["request"], listing) if mention.path]:
            yield mentions.masked(row["request"], named), KINDS.get(row["kind"], "look_up"), row["request"]


def fit(name, inputs, labels, sources):
    model = LogisticRegression(C=5, tol=1e-3, max_iter=500)
    odds = cross_val_predict(model, inputs, labels, groups=sources, cv=GroupKFold(5), method="predict_proba")
    searched = odds[:, 0] >= intent.POSSIBLE
    shares = (f"{label} {searched[labels == number].mean():.1%}" for number, label in enumerate(intent.LABELS))
    print(f"{name}, searched when held out: {', '.join(shares)}")
    return model.fit(inputs, labels)


def head_of(model, names):
    by_trait = zip(names, model.coef_.T.round(2).tolist(), strict=False)
    traits = {name: weights for name, weights in by_trait if max(map(abs, weights)) >= SMALLEST_WEIGHT}
    return {"bias": model.intercept_.round(2).tolist(), "traits": traits}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--vectors", type=Path, help="a folder in which to cache sentence vectors")
    folder = parser.parse_args().vectors
    texts, labels, sources = zip(*rows(), strict=True)
    labels = np.array([intent.LABELS.index(label) for label in labels])
    vectorizer = DictVectorizer()
    traits = vectorizer.fit_transform(map(intent.traits, texts))
    names = vectorizer.feature_names_

    heads = {intent.BY_WORDS: head_of(fit(intent.BY_WORDS, traits, labels, sources), names)}
    for name, scale in MEANING_SCALE.items():
        vectors = LocalEmbedder(name, folder).fetch().embed_many(list(map(intent.to_embed, texts)), cache=True)
        model = fit(name, hstack([traits, scale * vectors], "csr"), labels, sources)
        heads[name] = head_of(model, names) | {"meaning": (scale * model.coef_[:, len(names) :]).round(2).tolist()}
    write_weights(intent.WEIGHTS, heads, version=intent.VERSION, inputs=intent.INPUTS)


if __name__ == "__main__":
    main()
