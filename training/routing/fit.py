"""Fit routing's weights for one embedder, or for words alone.

python training/routing/fit.py --data DIR [--embedder NAME|lexical]... [--vectors DIR] [--folds DIR]
"""

import argparse
import random
import warnings
from collections import Counter, defaultdict
from functools import cache
from itertools import pairwise, permutations
from pathlib import Path
from typing import NamedTuple

import corpus as corpora
import numpy as np
import worlds
from scipy import sparse
from scipy.special import logit
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GroupKFold, cross_val_predict
from sklearn.neural_network import MLPClassifier
from sklearn.preprocessing import MultiLabelBinarizer, StandardScaler

from hermes_switchyard.console.datasets import track
from hermes_switchyard.storage.weights import write_weights
from hermes_switchyard_embeddings.local import DEFAULT_MODEL, MULTILINGUAL_MODEL, LocalEmbedder
from hermes_switchyard_routing.learning.fingerprint import Fingerprint
from hermes_switchyard_routing.ranking import lexicon, signals, weights
from hermes_switchyard_routing.ranking.index import Index
from hermes_switchyard_routing.ranking.request import read
from hermes_switchyard_routing.ranking.vectors import Vectors, texts_of

SEED = 0
HIDDEN = 12
MEMBERS = 3
"""Networks whose log-odds are averaged. One alone varies too much with its seed."""
SCHEDULE = ((0.006, 30), (0.001, 10))
"""Learning rates, and for how many epochs."""
ORDER_DECAY, GATE_DECAY = 0.1, 0.1
RIVALS = 5
"""How many wrong candidates of each case the order is fitted to."""
PROBE_PENALTY = 2.0
MEANING_SCALE = 2.0
"""A sentence vector's numbers are small beside a cue's 1, and would be penalised away."""
GROUPS_WITH_A_CUE = 5
WEIGHTS = {"people": 1.5, "airline": 1.5, "mention": 2, "own": 2, "languages": 3}
"""By kind of row, where it is not 1: these are scarce here, and common in use."""
STOCK_REQUEST_WEIGHT = 1.3
LOOKALIKE_WEIGHT = 0.4
"""Small catalogs are given many more rows that share a word with a skill than they would meet."""
LESSON_LOADS = 0.8
MISSED_REWORDINGS = {"embedder": 0.04, weights.LEXICAL: 0.3}
"""The share of rewordings left below `LESSON_LOADS`. Words alone cannot catch more and spare other requests."""
SHARPNESS = 1.5


class Case(NamedTuple):
    row: int
    signals: signals.Signals
    right: np.ndarray
    """By candidate."""
    needed: bool
    """A right skill is in the catalog."""


def gather(corpus, kinds, requests, embedder):
    """Each row's signals in many catalogs and conversations."""
    rng = random.Random(SEED)
    situations = corpora.Situations(corpus.rows, rng)
    embed = cache(lambda text: embedder.embed_many([text], cache=True)[0])
    known, cases = {}, []

    def indexed(skill, examples):
        key = skill.summary, skill.body, examples.cues, tuple(examples.requests)
        if key not in known:
            known[key] = Index.of([skill], lambda _: examples), texts_of(skill, lambda _: examples)
        return known[key]

    for catalog in track(list(worlds.catalogs(corpus, kinds, rng)), "Gathering"):
        skills = catalog.skills
        parts = [indexed(skill, catalog.examples.get(skill.name, lexicon.Examples())) for skill in skills]
        index, everything = Index.join([part for part, _ in parts]), np.ones(len(skills), bool)
        if embedder:
            vectors = Vectors.of(embedder.name, (texts for _, texts in parts), lambda texts: list(map(embed, texts)))
        for number in catalog.rows:
            row, request = corpus.rows[number], requests[number]
            meaning = signals.Meaning(vectors, embed(request.to_embed)) if embedder else None
            queries = signals.queries_of(request, index)
            found = signals.gather(request, queries, situations.draw(row), skills, index, everything, meaning)
            right = np.array([worlds.label_of(skill) in row.skills for skill in skills])
            if len(found.positions):
                cases.append(Case(number, found, right[found.positions], right.any()))
    return cases


def fit_probes(rows, requests, embedder):
    """The probes, and each row's log-odds from probes that saw nothing of its skill, catalog or conversation."""
    cues = [weights.phrasing(request) for request in requests]
    # Only cues that many groups share, so that a probe learns phrasing and not topics.
    spread = Counter(
        cue for cue, _ in {(cue, row.group) for row, found in zip(rows, cues, strict=True) for cue in found}
    )
    known = {cue for cue, count in spread.items() if count >= GROUPS_WITH_A_CUE}
    coder = MultiLabelBinarizer(sparse_output=True)
    inputs = coder.fit_transform([known.intersection(found) for found in cues])
    if embedder:
        vectors = embedder.embed_many([request.to_embed for request in requests], cache=True)
        inputs = sparse.hstack([inputs, MEANING_SCALE * vectors], "csr")
    labels = {
        "needs_skill": [bool(row.skills) for row in rows],
        "work_in_hand": [row.kind in corpora.IN_HAND and not row.skills for row in rows],
    }
    probes, unseen, groups = [], [], [row.group for row in rows]
    for intent in weights.INTENTS:
        model = LogisticRegression(C=1 / PROBE_PENALTY, max_iter=500)
        folds = GroupKFold(worlds.FOLDS)
        unseen.append(
            cross_val_predict(model, inputs, labels[intent], groups=groups, cv=folds, method="decision_function")
        )
        phrasing, meaning = np.split(model.fit(inputs, labels[intent]).coef_[0], [len(known)])
        probes.append(
            {
                "phrasing": dict(zip(coder.classes_, rounded(phrasing, 2), strict=True)),
                "meaning": rounded(MEANING_SCALE * meaning, 2),
                "bias": rounded(model.intercept_[0]),
            }
        )
    return probes, np.transpose(unseen)


def fit_rewording(rows, embedder):
    """Tell a rewording from another request for the same skill, which a lesson should leave alone."""
    by_skill = defaultdict(list)
    for row in rows:
        if row.kind in ("example", "own"):
            by_skill[row.group].append(row.text)
    reworded = corpora.rewordings("fit")
    others = [pair for texts in by_skill.values() for pair in pairwise(texts)]
    others += [(first, second) for (first, _), (_, second) in permutations(reworded[:25], 2)]
    printed = cache(lambda text: Fingerprint.of(read(text), embedder))
    inputs = np.concatenate([printed(first).closeness([printed(second)]) for first, second in reworded + others])
    labels = np.arange(len(inputs)) < len(reworded)
    slopes = LogisticRegression(C=100, class_weight="balanced").fit(inputs, labels).coef_[0].clip(0) * SHARPNESS
    missed = MISSED_REWORDINGS["embedder" if embedder else weights.LEXICAL]
    return rounded([logit(LESSON_LOADS) - np.quantile(inputs[labels] @ slopes, missed), *slopes])


def fit_network(inputs, labels, decay, sample_weight=None):
    """Several networks side by side, as one."""
    scaler = StandardScaler().fit(inputs)
    scaled = scaler.transform(inputs).astype(np.float32)
    members = []
    for seed in range(MEMBERS):
        model = MLPClassifier([HIDDEN], "tanh", alpha=decay, batch_size=512, random_state=seed)
        for rate, epochs in SCHEDULE:
            model.set_params(learning_rate_init=rate, max_iter=epochs, warm_start=True)
            with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
                model.fit(scaled, labels, sample_weight)
        members.append(model)
    return weights.Network(
        scaler.mean_,
        scaler.scale_,
        inner=np.hstack([model.coefs_[0] for model in members]),
        inner_bias=np.hstack([model.intercepts_[0] for model in members]),
        outer=np.vstack([model.coefs_[1] for model in members]) / MEMBERS,
        bias=np.mean([model.intercepts_[1] for model in members], axis=0),
    )


def fit_order(cases, rows):
    inputs, labels, counts = [], [], []
    for case in cases:
        if case.right.any() and not case.right.all():
            kept = case.right | (np.arange(len(case.right)) <= RIVALS)
            inputs.append(case.signals.skills[kept])
            labels.append(case.right[kept])
            counts += [WEIGHTS.get(rows[case.row].kind, 1)] * kept.sum()
    return fit_network(np.concatenate(inputs), np.concatenate(labels), ORDER_DECAY, np.array(counts))


def weight_of(case, row):
    """For the gate, whose probabilities follow the mix of cases."""
    size = np.exp(case.signals.request[signals.REQUEST_SIGNALS.index("catalog_size")])
    if case.needed:
        return WEIGHTS.get(row.kind, 1) * (STOCK_REQUEST_WEIGHT if row.kind == "example" else 1)
    is_oversampled = size < worlds.SMALL + 1 and row.kind != "mention"
    return WEIGHTS.get(row.kind, 1) * (LOOKALIKE_WEIGHT if is_oversampled else 1)


def fit_gate(cases, rows, order, intents):
    inputs, outcomes = [], []
    for case in cases:
        scores = weights.scores_of(case.signals, order)
        best = np.argsort(-scores, kind="stable")
        found = case.signals
        inputs.append(weights.gate_input(found.skills[best], scores[best], found.request, list(intents[case.row])))
        if case.right[best[0]]:
            outcomes.append(weights.RIGHT)
        else:
            outcomes.append(weights.WRONG if case.needed else weights.NO_SKILL)
    counts = [weight_of(case, rows[case.row]) for case in cases]
    return fit_network(np.array(inputs), outcomes, GATE_DECAY, np.array(counts))


def fit(rows, requests, cases, embedder, left_out=lambda row: False):
    kept = [number for number, row in enumerate(rows) if not left_out(row)]
    probes, intents = fit_probes([rows[n] for n in kept], [requests[n] for n in kept], embedder)
    intents = dict(zip(kept, intents, strict=True))
    cases = [case for case in cases if case.row in intents]
    order = fit_order(cases, rows)
    fitted = {"probes": probes, "rewording": fit_rewording(rows, embedder)}
    for name, network in (("order", order), ("gate", fit_gate(cases, rows, order, intents))):
        fitted[name] = {part: rounded(values) for part, values in network._asdict().items()}
    return fitted


def write(folder, name, fitted):
    folder.mkdir(parents=True, exist_ok=True)
    path = folder / weights.path_for(name).name
    if name == MULTILINGUAL_MODEL:
        fitted = {**fitted, "multilingual": True}
    write_weights(path, fitted, version=weights.VERSION, inputs=weights.inputs_for(name))


def rounded(values, digits=3):
    return np.round(np.asarray(values, float), digits).tolist()


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--data", type=Path, required=True, help="the folder that holds routing/ and sessions/")
    parser.add_argument("--embedder", action="append", metavar="NAME", help="default: lexical and both models")
    parser.add_argument("--vectors", type=Path, help="a folder to keep vectors in between runs")
    parser.add_argument("--folds", type=Path, metavar="DIR", help="also fit without each fold, for the benchmark")
    options = parser.parse_args()
    whole = corpora.read(options.data)
    for name in options.embedder or [weights.LEXICAL, DEFAULT_MODEL, MULTILINGUAL_MODEL]:
        if name == MULTILINGUAL_MODEL:
            corpus, kinds = corpora.for_other_languages(whole), worlds.FOR_OTHER_LANGUAGES
            requests = [read(row.text).unglossed() for row in corpus.rows]
        else:
            corpus, kinds, requests = whole, worlds.WORLDS, [read(row.text) for row in whole.rows]
        embedder = None if name == weights.LEXICAL else LocalEmbedder(name, options.vectors).fetch()
        name = embedder.name if embedder else name
        cases = gather(corpus, kinds, requests, embedder)
        write(weights.FOLDER, name, fit(corpus.rows, requests, cases, embedder))
        for fold in range(len(corpora.CATALOGS)) if options.folds else ():
            fitted = fit(corpus.rows, requests, cases, embedder, lambda row, fold=fold: row.fold == fold)
            write(options.folds / str(fold), name, fitted)


if __name__ == "__main__":
    main()
