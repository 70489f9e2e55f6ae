"""Fit routing's weights to the model-labelled requests in this folder, and write `weights.json`.

    python training/routing/fit.py CATALOG.jsonl [--vectors DIR]

Each request is put to many catalogs drawn from Hermes's skills and `skills.jsonl`: large and small, with and without
bodies and examples, and often lacking the skill it needs. So the weights learn what a match looks like, and not which
skills exist. A request is never among the examples of a catalog that it is put to.
"""

import argparse
import random
from collections import Counter
from functools import cache
from pathlib import Path
from typing import NamedTuple

import attrs
import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.neural_network import MLPClassifier
from sklearn.preprocessing import StandardScaler

from hermes_switchyard.console.datasets import read_rows, track
from hermes_switchyard.storage.weights import write_weights
from hermes_switchyard_embeddings.local import LocalEmbedder
from hermes_switchyard_routing.ranking import lexicon, signals, weights
from hermes_switchyard_routing.ranking.index import Index
from hermes_switchyard_routing.ranking.request import read
from hermes_switchyard_routing.ranking.vectors import Vectors, texts_of
from hermes_switchyard_routing.skill import Skill

HERE = Path(__file__).parent
FOLDS = 5
HIDDEN = 16
DECAY = 1.0
# A user's own skill could serve these, so they count as needing none only in catalogs of Hermes's skills.
OPEN_KINDS = {"general", "code", "elsewhere"}
STOCK_LINES = [
    "Do these in order.",
    "Ask before changing anything.",
    "Confirm the outcome and tell the user.",
    "Keep a note of what was done, and why.",
    "If something fails, stop and show the error.",
    "See the team handbook for the details.",
    "TODO: fill this in.",
]


class World(NamedTuple):
    """A kind of catalog."""

    size: int
    examples: float
    """The share of Hermes's skills that keep their examples."""
    bodies: float
    own: bool
    draws: int = 1
    needing: float = 1
    """The share of the requests for its skills that are put to it. Examples make a chance match likelier."""
    vague: float = 0
    """The share of bodies that say little or nothing of their subject, as a home-made skill's may."""


WORLDS = [
    World(174, examples=1, bodies=1, own=False, draws=3, needing=0.8),
    World(150, examples=1, bodies=1, own=False, needing=0.8),
    World(200, examples=0.6, bodies=1, own=True),
    World(200, examples=0, bodies=1, own=True),
    World(200, examples=0, bodies=0, own=True, draws=2),
    World(70, examples=0.9, bodies=1, own=True),
    World(20, examples=0.2, bodies=0.6, own=True, draws=5),
    World(5, examples=0, bodies=0.4, own=True, draws=20),
    World(1, examples=0, bodies=0.4, own=True, draws=30),
    World(20, examples=0, bodies=1, own=True, draws=5, vague=0.8),
    World(4, examples=0, bodies=1, own=True, draws=25, vague=0.8),
    World(1, examples=0, bodies=1, own=True, draws=40, vague=0.8),
]


class Case(NamedTuple):
    row: int
    signals: signals.Signals
    right: np.ndarray
    needed: bool


def catalogs(hermes, own, rows, rng):
    """Catalogs, each with its examples and the numbers of the rows to put to it."""
    for fold in range(FOLDS):
        held = [number for number in range(len(rows)) if number % FOLDS == fold]
        hidden = {rows[number]["text"] for number in held}
        for world in (kind for kind in WORLDS for _ in range(kind.draws)):
            pool = hermes + own * (world.own + (world.size <= 20))
            skills = list({skill.name: skill for skill in rng.sample(pool, world.size)}.values())
            skills = [s if rng.random() < world.bodies else attrs.evolve(s, body="", tags=()) for s in skills]
            skills = [vague(s, pool, rng) if world.vague and rng.random() < world.vague else s for s in skills]
            examples = {s.name: thinned(s, hidden, rng) for s in skills if rng.random() < world.examples}
            names = {skill.name for skill in skills}
            yield skills, examples, [number for number in held if is_put(rows[number], names, world, rng)]


def vague(skill, pool, rng):
    """A body of one line to many pages, from a few stock lines or one of another skill's."""
    stray = rng.choice(pool).body.strip().rpartition("\n")[2][:200]
    lines = " ".join(rng.sample([*STOCK_LINES, stray], rng.randint(1, 3)))
    title = rng.choice(["", f"# {skill.name}\n\n", f"# {skill.name}\n\n{skill.description}\n\n"])
    return attrs.evolve(skill, body=title + f"{lines}\n\n" * rng.choice([1, 1, 20, 400]), tags=())


def thinned(skill, hidden, rng):
    """The cues were written with these requests in view, so some go, as if someone else had asked."""
    cues, requests = lexicon.examples(skill)
    kept = " ".join(cue for cue in cues.split() if rng.random() < 0.4)
    return lexicon.Examples(kept, [request for request in requests if request not in hidden and rng.random() < 0.8])


def is_put(row, names, world, rng):
    if names.intersection(row["skills"]):
        return rng.random() < world.needing
    if row["skills"]:  # its skill is absent, though a neighbour might do: so only a few of these
        return row["kind"] != "own" and rng.random() < 0.15 * min(1, (world.size + 5) / 100)
    if world.own and world.size > 20 and row["kind"] in OPEN_KINDS:
        return False
    return rng.random() < (world.size + 2) / 120


def gather(hermes, own, rows, requests, vectors, embedder):
    """The cases for the lexical tier and for the embedder's."""
    embed = cache(lambda text: embedder.embed_many([text], cache=True)[0])
    lexical, semantic = [], []
    for skills, examples, numbers in track(list(catalogs(hermes, own, rows, random.Random(0))), "Gathering"):

        def examples_of(skill, examples=examples):
            return examples.get(skill.name, lexicon.Examples())

        index = Index.of(skills, examples_of)
        texts = [texts_of(skill, examples_of) for skill in skills]
        meanings = Vectors.of(embedder.name, texts, lambda texts: np.array([embed(text) for text in texts]))
        everything = np.ones(len(skills), bool)
        for number in numbers:
            right = np.array([skill.name in rows[number]["skills"] for skill in skills])
            for cases, meaning in ((lexical, None), (semantic, (meanings, vectors[number]))):
                found = signals.gather(requests[number], index, everything, meaning)
                cases.append(Case(number, found, right[found.positions], right.any()))
    return lexical, semantic


def fit_logistic(inputs, labels, penalty):
    return LogisticRegression(C=1 / penalty, fit_intercept=False, max_iter=500).fit(inputs, labels).coef_[0]


def fit_network(inputs, labels):
    scaler = StandardScaler().fit(inputs)
    model = MLPClassifier([HIDDEN], "tanh", alpha=DECAY, batch_size=512, learning_rate_init=0.003, random_state=0)
    model.fit(scaler.transform(inputs), labels)
    (inner, outer), (inner_bias, bias) = model.coefs_, model.intercepts_
    return weights.Network(scaler.mean_, scaler.scale_, inner, inner_bias, outer, bias)


def fit_intent(rows, requests, vectors):
    """The two probes, and each row's scores from probes that did not see it."""
    cues = [weights.phrasing(request) for request in requests]
    # Only cues that many different skills share, so that the probe learns phrasing and not topics.
    spread = Counter(cue for cue, _ in {(c, str(r["skills"] or n % 12)) for n, r in enumerate(rows) for c in cues[n]})
    known = sorted(cue for cue, count in spread.items() if count >= 5)
    phrased = np.array([[cue in found for cue in known] for found in map(set, cues)], np.float32)
    meant = np.column_stack([vectors, np.ones(len(rows), np.float32)])
    labels = np.array([bool(row["skills"]) for row in rows])
    folds = np.arange(len(rows)) % FOLDS
    fitted, unseen = [], np.zeros((len(rows), 2))
    for column, (inputs, penalty) in enumerate(((phrased, 1.5), (meant, 0.4))):
        fitted.append(fit_logistic(inputs, labels, penalty))
        for fold in range(FOLDS):
            held = folds == fold
            unseen[held, column] = inputs[held] @ fit_logistic(inputs[~held], labels[~held], penalty)
    return dict(zip(known, rounded(fitted[0]), strict=True)), fitted[1], unseen


def fit_tier(cases, intents):
    full = [case for case in cases if case.right.any() and len(case.right) == signals.CANDIDATES]
    candidates = np.concatenate([case.signals.skills for case in full])
    order = fit_network(candidates, np.concatenate([case.right for case in full]))
    inputs, outcomes = [], []
    for case in cases:
        scores = weights.scores_of(case.signals, order)
        best = np.argsort(-scores)
        intent = list(intents[case.row])
        inputs.append(weights.gate_input(case.signals.skills[best], scores[best], case.signals.request, intent))
        outcomes.append(weights.RIGHT if case.right[best[0]] else weights.WRONG if case.needed else weights.NO_SKILL)
    gate = fit_network(np.array(inputs), outcomes)
    return {
        name: {part: rounded(values) for part, values in network._asdict().items()}
        for name, network in (("order", order), ("gate", gate))
    }


def rounded(values):
    return np.round(np.asarray(values, float), 4).tolist()


def read_skills(path):
    return [Skill(row["name"], row["description"], row.get("tags", ()), row["body"]) for row in read_rows(path)]


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("catalog", help="Hermes's bundled and optional skills, as JSONL")
    parser.add_argument("--vectors", type=Path, help="a folder to keep vectors in between runs")
    options = parser.parse_args()

    embedder = LocalEmbedder(cache_dir=options.vectors).fetch()
    rows = read_rows(HERE / "requests.jsonl")
    requests = [read(row["text"]) for row in rows]
    vectors = embedder.embed_many([request.to_embed for request in requests], cache=True)
    hermes, own = read_skills(options.catalog), read_skills(HERE / "skills.jsonl")
    lexical, semantic = gather(hermes, own, rows, requests, vectors, embedder)
    phrasing, meaning, intents = fit_intent(rows, requests, vectors)
    tiers = {
        weights.LEXICAL: {"meaning": [], **fit_tier(lexical, intents[:, :1])},
        embedder.name: {"meaning": rounded(meaning), **fit_tier(semantic, intents)},
    }
    fitted = {"phrasing": phrasing, "tiers": tiers}
    write_weights(weights.WEIGHTS, fitted, version=weights.VERSION, inputs=weights.INPUTS)


if __name__ == "__main__":
    main()
