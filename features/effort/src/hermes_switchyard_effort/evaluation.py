"""`switchyard eval effort FILE`: score the device's judgement on labelled turns. Jev is never asked."""

from __future__ import annotations

import json
from argparse import Namespace
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from typing import Any, get_args

from hermes_switchyard import Embedder, Kit, MultilingualEmbedder, UsageError, embedders
from hermes_switchyard.console.datasets import read_rows, track

from .heads import Head
from .judge import judge
from .verdict import Need, Verdict

_LABELS = get_args(Need)


def run(kit: Kit[Any], options: Namespace) -> int:
    rows = [_checked(row, f"{options.file}, row {number}") for number, row in enumerate(read_rows(options.file), 1)]
    head = Head() if options.lexical else _loaded_head(kit)
    verdicts = [judge(head, row["text"].strip(), [(row.get("previous") or "").strip()]) for row in track(rows)]
    report = {"head": head.name(), "multilingual": bool(head.multilingual), **score(rows, verdicts, options.by)}
    print(json.dumps(report, indent=2) if options.json else _as_text(report))
    return 0


def _loaded_head(kit: Kit[Any]) -> Head:
    for embedder in embedders(kit):
        embedder.ready(wait=True)
    return Head.best(kit.service(Embedder), kit.service(MultilingualEmbedder))


def score(rows: Sequence[Mapping[str, Any]], verdicts: Sequence[Verdict], by: str | None = None) -> dict[str, Any]:
    labels: dict[str, Counter[str]] = {label: Counter(rows=0, lowered=0, to_low=0, unsure=0) for label in _LABELS}
    slices: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for row, verdict in zip(rows, verdicts, strict=True):
        counts = {"rows": 1, "lowered": verdict.need != "keep", "to_low": verdict.need == "low"}
        counts["unsure"] = verdict.worth_asking
        counts = {name: int(count) for name, count in counts.items()}
        labels[row["label"]].update(counts)
        if by:
            slices[f"{row['label']}, {json.dumps(row.get(by))}"].update(counts)
    return {"rows": len(rows), "labels": labels, "slices": dict(sorted(slices.items()))}


def _checked(row: Mapping[str, Any], place: str) -> dict[str, Any]:
    if not isinstance(row.get("text"), str):
        raise UsageError(f"{place}: `text` must be the user's message, as a string")
    if not isinstance(row.get("previous") or "", str):
        raise UsageError(f"{place}: `previous` must be a string")
    label = str(row.get("label")).strip().lower()
    if label not in _LABELS:
        raise UsageError(f"{place}: `label` must be one of {', '.join(_LABELS)}")
    return {**row, "label": label}


def _as_text(report: Mapping[str, Any]) -> str:
    groups = {name: counts for name, counts in {**report["labels"], **report["slices"]}.items() if counts["rows"]}
    width = max(map(len, ["label", *groups]))
    heads = f"{report['head']} and multilingual heads" if report["multilingual"] else f"{report['head']} head"
    lines = [f"{report['rows']} turns, {heads}", f"{'label':{width}}  {'lowered':>18}  to low  for Jev"]
    for name, counts in groups.items():
        lowered = f"{counts['lowered']}/{counts['rows']} ({counts['lowered'] / counts['rows']:.1%})"
        lines.append(f"{name:{width}}  {lowered:>18}  {counts['to_low']:6}  {counts['unsure']:7}")
    return "\n".join(lines)
