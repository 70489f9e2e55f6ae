"""From runs to the figures that a replay reports."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping, Sequence
from statistics import median
from typing import Any

from .player import Tally
from .recordings import Recording
from .runs import Played, Run

LIMIT = "A replay prices the recorded replies. It cannot show whether a model would have acted as well."

_SUMMED = ("calls", "prompt_tokens", "cache_read_tokens", "output_tokens", "cost")
_COUNTED = ("sent_back", "edits", "hidden_edits", "hidden_details", "calls_at_lower_effort")


def figures(recordings: Sequence[Recording], played: Mapping[Run, Played]) -> dict[str, Any]:
    by_rules = {}
    for plain in (run for run in played if not run.features):
        together, *alone = (run for run in played if run.rules == plain.rules)
        compared = {run: _compared(recordings, played[plain].tallies, played[run]) for run in (together, *alone)}
        by_rules[plain.rules] = {
            "model": plain.model,
            "plain": _totals(played[plain].tallies),
            "together": {"features": together.features, **compared[together]},
            "alone": {run.features[0]: compared[run] for run in (together, *alone) if len(run.features) == 1},
            "conversations": [
                {"id": recording.id, "calls": before.calls, "plain_cost": round(before.cost), "cost": round(after.cost)}
                for recording, before, after in zip(
                    recordings, played[plain].tallies, played[together].tallies, strict=True
                )
            ],
        }
    calls = sum(len(recording.steps) for recording in recordings)
    return {"conversations": len(recordings), "calls": calls, "rules": by_rules, "limit": LIMIT}


def _totals(tallies: Sequence[Tally]) -> dict[str, float]:
    totals = {name: round(sum(getattr(tally, name) for tally in tallies)) for name in _SUMMED}
    return totals | {"prefix_tokens": round(median(tally.prefix_tokens for tally in tallies))}


def _compared(recordings: Sequence[Recording], plain: Sequence[Tally], played: Played) -> dict[str, Any]:
    pairs = list(zip(plain, played.tallies, strict=True))
    shares = [_saved([pair]) for pair in pairs]
    worst = min(range(len(shares)), key=shares.__getitem__)
    by_source = defaultdict(list)
    for recording, pair in zip(recordings, pairs, strict=True):
        by_source[recording.source].append(pair)
    return {
        "saved_share": _saved(pairs),
        "median_saved_share": round(median(shares), 5),
        "worst": {"id": recordings[worst].id, "saved_share": shares[worst]},
        "saved_share_by_source": {source: _saved(own) for source, own in by_source.items()},
        **_totals(played.tallies),
        **{name: sum(getattr(tally, name) for tally in played.tallies) for name in _COUNTED},
        "failures": played.failures,
    }


def _saved(pairs: Sequence[tuple[Tally, Tally]]) -> float:
    return round(1 - sum(after.cost for _, after in pairs) / sum(before.cost for before, _ in pairs), 5)
