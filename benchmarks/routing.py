"""Routing's accuracy with no key, by the code behind `switchyard eval routing`.

    python training/routing/fit.py --data DIR --folds FOLDS
    python benchmarks/routing.py --data DIR --folds FOLDS [--vectors DIR] [--embedder NAME|lexical]...

The shipped weights are fitted to the community's requests and the recorded conversations, so each of those is scored by
weights that were fitted without its catalog or conversation. Nothing was fitted to the other sets: their 1st, 3rd,
5th... rows were used to choose the design and thresholds, and the rest are scored.
"""

import argparse
import random
import sys
from contextlib import contextmanager
from pathlib import Path
from unittest.mock import patch

import numpy as np
from attrs import evolve
from common import read_jsonl

sys.path.append(str(Path(__file__).parent.parent / "training/routing"))

import corpus
import recorded

from hermes_switchyard_embeddings.local import DEFAULT_MODEL, MULTILINGUAL_MODEL, LocalEmbedder
from hermes_switchyard_routing.checks.score import Row, figures, outcome
from hermes_switchyard_routing.learning.fingerprint import Fingerprint
from hermes_switchyard_routing.learning.lessons import Lesson, Lessons
from hermes_switchyard_routing.learning.teaching import Episode, correction
from hermes_switchyard_routing.offer import Offer
from hermes_switchyard_routing.ranking import weights
from hermes_switchyard_routing.ranking.request import read

COLUMNS = (
    "right_loaded",
    "right_too_long",
    "right_loaded_or_pointed",
    "wrong_loaded",
    "needless_loaded",
    "needless_pointed",
    "top_1",
)
BANDS = (0.2, 0.5, 0.75, 0.85, 0.95, 1.01)
FOLDS = range(len(corpus.CATALOGS))


@contextmanager
def weights_in(folder):
    weights.shipped.cache_clear()
    with patch.object(weights, "FOLDER", folder):
        yield
    weights.shipped.cache_clear()


def cross_fitted(offer, rows, folds):
    """`rows` come with their folds. Gives each row's outcome."""
    found = {}
    for fold in FOLDS:
        with weights_in(folds / str(fold)):
            found |= {at: outcome(offer, row) for at, (row, own) in enumerate(rows) if own == fold}
    return [found[at] for at in range(len(rows))]


def share(count, total):
    return f"{count / total:.1%} ({count}/{total})" if total else ""


def table_row(name, outcomes):
    scored = figures(outcomes)
    print("|", " | ".join([name, *(share(scored[c]["count"], scored[c]["of"]) for c in COLUMNS)]), "|", flush=True)


def rows_of(path):
    return [Row(row["text"], row["skills"]) for row in read_jsonl(path)]


def community(data, offer, folds):
    asked = read_jsonl(data / "community/dev.jsonl")
    rows = [(Row(row["text"], row["skills"]), corpus.fold_of(row["source"])) for row in asked]
    table_row("community", outcomes := cross_fitted(offer, rows, folds))
    misses = read_jsonl(data / "community/near_misses.jsonl")
    rows = [(Row(row["text"], []), corpus.fold_of(row["source"])) for row in misses]
    loaded = [found.loaded == row["not"] for found, row in zip(cross_fitted(offer, rows, folds), misses, strict=True)]
    return outcomes, f"Near misses that load the skill they must not: {share(sum(loaded), len(loaded))}"


def conversations(data, offer, folds):
    notes, scored = [], []
    for name, sources in (("people's messages", recorded.PEOPLE), ("airline desk", recorded.AIRLINE)):
        messages = list(recorded.messages(data, sources))
        outcomes = cross_fitted(
            offer, [(Row(m.text, m.skills, m.history), m.number % len(FOLDS)) for m in messages], folds
        )
        table_row(name, outcomes)
        unseen = [found for found, message in zip(outcomes, messages, strict=True) if message.number % 2]
        for which, some in (("all", outcomes), ("in conversations that the design never saw", unseen)):
            stray = sum(found.loaded not in (None, *found.right) for found in some)
            pointed = sum(bool(found.pointed and not found.loaded) for found in some)
            notes.append(
                f"{name}, {which}: stray loads {share(stray, len(some))}, pointers {share(pointed, len(some))}"
            )
        scored += outcomes
    return scored, notes


def calibration(outcomes):
    stated = np.array([found.confidence for found in outcomes])
    right = np.array([found.first in found.right for found in outcomes])
    bands = np.digitize(stated, BANDS)
    cells = (
        f"{stated[within].mean():.0%} stated, {share(right[within].sum(), within.sum())} right"
        for within in (bands == band for band in range(1, len(BANDS)))
        if within.any()
    )
    return "Calibration: " + "; ".join(cells)


def taught(offer, text, right=""):
    """The offer after the user has corrected what it did with `text`."""
    found, request = outcome(offer, Row(text, [])), read(text)
    lessons = Lessons()
    for kind, name in correction(Episode("", request, found.loaded or "", tuple(found.pointed)), right):
        lessons = lessons.add(Lesson(kind, name, Fingerprint.of(request, offer.embedder)))
    return evolve(offer, lessons=lessons)


def learning(data, hermes, of_community):
    """Each request is taught to mean a skill drawn by lot, so only the lesson can lead to it."""
    rng, pairs = random.Random(0), corpus.rewordings("held-out")
    names = [rng.choice(hermes.skills).name for _ in pairs]
    loads = [
        outcome(taught(hermes, first, name), Row(again, [])).loaded == name
        for (first, again), name in zip(pairs, names, strict=True)
    ]
    yield f"Reworded after one correction: {share(sum(loads), len(loads))} load the skill taught"

    mistaken = {row.skills[0]: row.text for row in rows_of(data / "community/history.jsonl")}
    loading = [row for row in rows_of(data / "community/dev.jsonl") if row.skills and row.skills[0] in mistaken]
    loading = [row for row in loading if outcome(of_community, row).loaded == row.skills[0]]
    kept = 0
    for row in loading:
        misled = taught(of_community, mistaken[row.skills[0]], rng.choice(of_community.skills).name)
        kept += outcome(misled, row).loaded == row.skills[0]
    yield f"After one mistaken correction, the skill's other requests that still load it: {share(kept, len(loading))}"


def report(data, embedder, multilingual, folds):
    routing = data / "routing"
    offers = {
        name: Offer.of(corpus.skills_of(read_jsonl(routing / name / "catalog.jsonl")), embedder)
        for name in ("hermes", "community", "metatool", "skillsbench")
    }
    print(f"\nRanked by {embedder.name if embedder else 'words only'}\n")
    print("| requests |", " | ".join(column.replace("_", " ") for column in COLUMNS), "|")
    print("|---|" + "--:|" * len(COLUMNS))
    for file in ("hermes/dev", "hermes/dev_typesafe", "metatool/dev", "skillsbench/dev", "languages/dev"):
        offer = offers.get(file.partition("/")[0], offers["hermes"])
        table_row(file, [outcome(offer, row) for row in rows_of(routing / f"{file}.jsonl")[1::2]])
    if multilingual:
        offer, rows = offers["hermes"].with_multilingual(multilingual), rows_of(routing / "languages/dev.jsonl")
        table_row("languages/dev, with the multilingual model", [outcome(offer, row) for row in rows[1::2]])
    notes = []
    if folds:
        asked, near_misses = community(routing, offers["community"], folds)
        said, counts = conversations(data, offers["hermes"], folds)
        notes = [near_misses, *counts, calibration(asked + said)]
    print("", *notes, *learning(routing, offers["hermes"], offers["community"]), sep="\n")


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--folds", type=Path, help="from fit.py; without it, the sets that were fitted to are left out")
    parser.add_argument("--vectors", type=Path, help="a folder to keep vectors in between runs")
    parser.add_argument("--embedder", action="append", metavar="NAME", help="default: the default model and lexical")
    options = parser.parse_args()
    for name in options.embedder or [DEFAULT_MODEL, weights.LEXICAL]:
        embedder = None if name == weights.LEXICAL else LocalEmbedder(name, options.vectors).fetch()
        multilingual = LocalEmbedder(MULTILINGUAL_MODEL, options.vectors).fetch() if embedder else None
        report(options.data, embedder, multilingual, options.folds)


if __name__ == "__main__":
    main()
