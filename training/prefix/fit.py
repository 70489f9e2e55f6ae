"""Fit the ranking of likely tools: `python training/prefix/fit.py --data DIR`.

`DIR` holds `sessions/`, `effort/` and `routing/metatool/`, of which only the halves meant for fitting are read.
It prints figures at several floors, from which those in `likely/ranking.py` were chosen.
"""

import argparse
import math
import sys
from collections import Counter
from pathlib import Path

import numpy as np
from scipy.sparse import csr_matrix, hstack
from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedKFold, cross_val_predict

from hermes_switchyard.prompt import ToolSpec
from hermes_switchyard.storage.weights import write_weights
from hermes_switchyard_embeddings.local import LocalEmbedder
from hermes_switchyard_prefix.everyday import AT_FIRST
from hermes_switchyard_prefix.likely import ranking, weights
from hermes_switchyard_prefix.likely.defined import Definitions
from hermes_switchyard_prefix.likely.request import Request

HERE = Path(__file__).parent
sys.path.append(str(HERE.parents[1] / "benchmarks"))
from prefix_rows import FITTING, everyday_talk, metatool, sections, typed  # noqa: E402

SMALLEST_WEIGHT = 0.15


def fit_known(rows, by_meaning):
    """`rows` are requests with the number of their need. Need 0 is none."""
    labels = np.array([need for _, need in rows])
    # A trait that only one recorded message has says nothing, and would ship a piece of that message.
    seen = Counter(trait for request, _ in rows for trait in request.traits)
    kept = {trait for request, need in rows for trait in request.traits if need or seen[trait] > 2}
    vectorizer = DictVectorizer()
    inputs = vectorizer.fit_transform(
        dict.fromkeys(request.traits & kept, 1 / math.sqrt(len(request.traits) or 1)) for request, _ in rows
    )
    traits = vectorizer.get_feature_names_out()
    if by_meaning:
        inputs = hstack([inputs, csr_matrix(np.array([request.vector for request, _ in rows]))]).tocsr()
    model = LogisticRegression(C=20, class_weight="balanced", max_iter=500)
    chances = cross_val_predict(
        model, inputs, labels, cv=StratifiedKFold(8, shuffle=True, random_state=0), method="predict_proba"
    )
    needing = labels > 0
    sure = 1 - chances[:, 0]
    is_listed = chances[np.arange(len(rows)), labels] >= ranking.RUNNER_UP * chances[:, 1:].max(axis=1)
    report("known", by_meaning, (sure * is_listed)[needing], sure[~needing], (0.6, 0.7, 0.75, 0.8, 0.85, 0.9))
    model.fit(inputs, labels)
    columns = {trait: model.coef_[:, column] for column, trait in enumerate(traits)}
    sparse = {
        trait: [
            [need, round(weight, 2)] for need, weight in enumerate(column.tolist()) if abs(weight) >= SMALLEST_WEIGHT
        ]
        for trait, column in columns.items()
    }
    head = {"bias": model.intercept_.round(2).tolist(), "traits": {trait: own for trait, own in sparse.items() if own}}
    return head | ({"vector": model.coef_[:, len(traits) :].round(2).tolist()} if by_meaning else {})


def fit_defined(groups, names):
    """Each group is a weight, a request's finalists with their signals, and the right tools."""
    by_meaning = "cosine" in names
    rows = [(weight, own, tool in right) for weight, finalists, right in groups for tool, own in finalists.items()]
    model = LogisticRegression(C=30, max_iter=500)
    model.fit([[own[name] for name in names] for _, own, _ in rows], [row[2] for row in rows], [row[0] for row in rows])

    found, needless = [], []
    for weight, finalists, right in groups:
        chances = model.predict_proba([[own[name] for name in names] for own in finalists.values()])[:, 1]
        best = sorted(zip(chances, finalists, strict=True), reverse=True)[: ranking.MOST]
        listed = {tool for chance, tool in best if chance >= ranking.RUNNER_UP * best[0][0]}
        sure = best[0][0] * (best[0][1] not in AT_FIRST)
        if weight >= 1:
            (found if right else needless).append(sure * (not right or not listed.isdisjoint(right)))
    report("defined", by_meaning, np.array(found), np.array(needless), (0.15, 0.2, 0.25, 0.3, 0.35, 0.4))
    return dict(zip(["bias", *names], np.round([*model.intercept_, *model.coef_[0]], 2).tolist(), strict=True))


def report(title, by_meaning, right, needless, floors):
    figures = (f"{floor}: {np.mean(right >= floor):.0%}/{np.mean(needless >= floor):.1%}" for floor in floors)
    print(f"{title} by {'meaning' if by_meaning else 'words'}, found/needless at", "  ".join(figures))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    data = parser.parse_args().data
    embedder = LocalEmbedder().fetch()

    def read(text):
        return Request(text, embedder.embed(text))

    def groups(weight, tools, rows):
        definitions = Definitions(tools)
        definitions.vectors = embedder.embed_many(definitions.texts)
        for request, right in rows:
            yield [(weight, definitions.signals(own), right) for own in (Request(request.text), request)]

    written = sections(HERE / "requests.txt")
    needing_none = [read(text) for text in written.pop("none") + typed(data, FITTING) + everyday_talk(data, FITTING)]
    rows = [(request, 0) for request in needing_none]
    rows += [(read(text), need) for need, texts in enumerate(written.values(), 1) for text in texts]

    invented = {ToolSpec(*heading.split(" ", 1), ()): texts for heading, texts in sections(HERE / "tools.txt").items()}
    public_tools, needing, _ = metatool(data, FITTING)
    by_words, by_meaning = zip(
        *groups(3, list(invented), [(read(text), [tool.name]) for tool, texts in invented.items() for text in texts]),
        *groups(1, list(invented), [(request, []) for request in needing_none]),
        *groups(0.1, public_tools, [(read(text), right) for text, right in needing]),
        strict=True,
    )
    fitted = {
        "embedder": embedder.name,
        "needs": [[], *(heading.split() for heading in written)],
        "defined_by_words": fit_defined(by_words, weights.WORD_SIGNALS),
        "defined_by_meaning": fit_defined(by_meaning, weights.MEANING_SIGNALS),
        "known_by_words": fit_known(rows, by_meaning=False),
        "known_by_meaning": fit_known(rows, by_meaning=True),
    }
    write_weights(weights.PATH, fitted, version=weights.VERSION, inputs=weights.INPUTS)


if __name__ == "__main__":
    main()
