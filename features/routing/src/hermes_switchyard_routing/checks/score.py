"""`switchyard eval routing`: what the device would do with labelled requests. Nothing is loaded or sent."""

from __future__ import annotations

import json
import sys
from argparse import Namespace
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from attrs import evolve

from hermes_switchyard import Embedder, Kit, MultilingualEmbedder, UsageError
from hermes_switchyard.console.datasets import read_rows, track

from .. import delivery, policy
from ..catalog import given
from ..offer import Offer
from ..ranking import weights
from ..ranking.request import read
from ..ranking.situation import History, Situation
from ..settings import Settings

_LABELS = {
    "right_loaded": "right skill chosen to load",
    "right_too_long": "  but its rules do not fit",
    "right_loaded_or_pointed": "right skill loaded or pointed to",
    "wrong_loaded": "wrong skill loaded",
    "top_1": "right skill ranked first",
    "needless_loaded": "skill loaded when none is needed",
    "needless_pointed": "pointers when none is needed",
    "would_ask_jev": "would ask Jev",
}


class Row(NamedTuple):
    text: str
    skills: Sequence[str]
    history: History = ()


class Outcome(NamedTuple):
    right: Sequence[str]
    first: str | None
    loaded: str | None
    pointed: Sequence[str]
    asks: bool
    confidence: float
    too_long: bool
    """A turn would point to the skill in place of loading it."""

    @property
    def is_reached(self) -> bool:
        return self.loaded in self.right or not set(self.pointed).isdisjoint(self.right)

    @property
    def is_miss(self) -> bool:
        return not self.is_reached if self.right else self.loaded is not None


def run(kit: Kit[Settings], options: Namespace) -> int:
    rows = [_row(row, f"{options.file}, row {number}") for number, row in enumerate(read_rows(options.file), 1)]
    if not (skills := given.read(kit, options.skills).skills):
        raise UsageError("there are no skills to route among: name a folder or a JSONL catalog with --skills")
    if unknown := {name for row in rows for name in row.skills} - {skill.name for skill in skills}:
        print(f"{len(unknown)} labelled skills are not in the catalog, such as {min(unknown)!r}", file=sys.stderr)
    embedder = None if options.lexical else kit.service(Embedder)
    if embedder:
        embedder.ready(wait=True)
    embedder = weights.usable(embedder)
    offer = Offer.of(skills, embedder, track)
    if embedder and (multilingual := kit.service(MultilingualEmbedder)) and multilingual.ready(wait=True):
        offer = offer.with_multilingual(multilingual, track)
    outcomes = [outcome(offer, row) for row in track(rows)]
    report = {"rows": len(rows), "skills": len(skills), "embedder": embedder and embedder.name, **figures(outcomes)}
    misses = [{"row": n, **o._asdict()} for n, o in enumerate(outcomes, 1) if options.misses and o.is_miss]
    if options.json:
        print(json.dumps(report | ({"misses": misses} if options.misses else {}), indent=2))
    else:
        print("\n".join(_lines(report, misses)))
    return 0


def outcome(offer: Offer, row: Row) -> Outcome:
    previous = next((entry["content"] for entry in reversed(row.history) if entry["role"] == "user"), "")
    offer = evolve(offer, situation=Situation.of(row.history))
    verdict = policy.judge(read(row.text), previous, offer)
    first = verdict.ranking.matches[0].skill.name if verdict.ranking.matches else None
    loaded, pointed = first if verdict.action == "load" else None, [skill.name for skill in verdict.pointers]
    body = verdict.ranking.matches[0].skill.body if loaded else ""
    too_long = bool(loaded) and not delivery.render(delivery.Loaded(loaded or "", body), row.text, delivery.USUAL_ROOM)
    asks, confidence = verdict.action == "unsure", round(verdict.ranking.confidence, 3)
    return Outcome(row.skills, first, loaded, pointed, asks, confidence, too_long)


def figures(outcomes: Sequence[Outcome]) -> dict[str, dict[str, Any]]:
    needing, others = [o for o in outcomes if o.right], [o for o in outcomes if not o.right]
    return {
        "right_loaded": _share([o.loaded in o.right for o in needing]),
        "right_too_long": _share([o.loaded in o.right and o.too_long for o in needing]),
        "right_loaded_or_pointed": _share([o.is_reached for o in needing]),
        "wrong_loaded": _share([o.loaded not in (None, *o.right) for o in needing]),
        "top_1": _share([o.first in o.right for o in needing]),
        "needless_loaded": _share([o.loaded is not None for o in others]),
        "needless_pointed": _share([bool(o.pointed and not o.loaded) for o in others]),
        "would_ask_jev": _share([o.asks for o in outcomes]),
    }


def _share(flags: Sequence[bool]) -> dict[str, Any]:
    return {"count": sum(flags), "of": len(flags), "share": round(sum(flags) / len(flags), 4) if flags else None}


def _row(row: Mapping[str, Any], place: str) -> Row:
    text, skills, previous = row.get("text"), row.get("skills"), row.get("previous") or ""
    if not (isinstance(text, str) and isinstance(previous, str)):
        raise UsageError(f'{place}: "text", and "previous" if it is given, must be text')
    if not (isinstance(skills, list) and all(isinstance(name, str) for name in skills)):
        raise UsageError(f'{place}: "skills" must be a list of names, or [] if none should load')
    return Row(text, skills, [{"role": "user", "content": previous}] if previous else [])


def _lines(report: Mapping[str, Any], misses: Sequence[Mapping[str, Any]]) -> Iterable[str]:
    basis = f"words and {report['embedder']}" if report["embedder"] else "words only"
    yield f"{report['rows']:,} requests, {report['skills']:,} skills, ranked by {basis}\n"
    for key, label in _LABELS.items():
        if (figure := report[key])["of"]:
            yield f"  {label:34} {figure['share']:6.1%}  {figure['count']:,} of {figure['of']:,}"
    for miss in misses:
        yield "row {row}: wanted {right!r}, loaded {loaded!r}, pointed to {pointed!r}".format_map(miss)
