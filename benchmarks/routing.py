"""Routing's accuracy with no key, by the code behind `switchyard eval routing`.

    python benchmarks/routing.py --data DIR [--vectors DIR] [--rows held-out|tuning|all]

No weights were fitted to these rows. The 1st, 3rd, 5th... of each file were used to choose the design and thresholds;
the rest are held out.
"""

import argparse
from pathlib import Path
from unittest.mock import patch

from common import read_jsonl

from hermes_switchyard_embeddings.local import LocalEmbedder
from hermes_switchyard_routing.checks.score import Row, figures, outcome
from hermes_switchyard_routing.offer import Offer
from hermes_switchyard_routing.ranking import lexicon
from hermes_switchyard_routing.skill import Skill

ROWS = {"held-out": slice(1, None, 2), "tuning": slice(0, None, 2), "all": slice(None)}
COLUMNS = ("right_loaded", "right_loaded_or_pointed", "wrong_loaded", "needless_loaded", "top_1", "would_ask_jev")


def report(folder, files, embedder, rows, note=""):
    catalog = read_jsonl(folder / "catalog.jsonl")
    skills = [Skill(row["name"], row["description"], row["tags"], row["body"]) for row in catalog]
    for tier, offer in (("embedder", Offer.of(skills, embedder)), ("words only", Offer.of(skills, None))):
        for file in files:
            outcomes = [outcome(offer, Row(row["text"], row["skills"])) for row in read_jsonl(folder / file)[rows]]
            scored = [figures(outcomes)[column] for column in COLUMNS]
            cells = [f"{cell['share']:.1%} ({cell['count']}/{cell['of']})" if cell["of"] else "" for cell in scored]
            print("|", " | ".join([f"{folder.name}/{file}", tier + note, *cells]), "|")


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--vectors", type=Path, help="a folder to keep vectors in between runs")
    parser.add_argument("--rows", choices=ROWS, default="held-out")
    options = parser.parse_args()
    data, rows = options.data / "routing", ROWS[options.rows]
    embedder = LocalEmbedder(cache_dir=options.vectors).fetch()

    print("| requests | ranked by |", " | ".join(column.replace("_", " ") for column in COLUMNS), "|")
    print("|---|---|" + "--:|" * len(COLUMNS))
    report(data / "hermes", ["dev.jsonl", "dev_typesafe.jsonl"], embedder, rows)
    with patch.object(lexicon, "all_examples", dict):
        report(data / "hermes", ["dev.jsonl", "dev_typesafe.jsonl"], embedder, rows, ", no examples")
    for suite in ("metatool", "skillsbench"):
        report(data / suite, ["dev.jsonl"], embedder, rows)


if __name__ == "__main__":
    main()
