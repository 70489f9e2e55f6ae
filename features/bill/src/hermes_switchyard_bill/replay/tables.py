"""A replay's figures, for a terminal."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Mapping
from typing import Any

from hermes_switchyard.console.output import Table, count, listing

_TITLES = {
    "anthropic": "Anthropic's cache (marked, 5 minutes or an hour)",
    "automatic": "An automatic cache (OpenAI, DeepSeek, Gemini)",
    "none": "No cache",
}
_COLUMNS = ("Feature", ">Whole bill", ">Median", ">Worst", ">Sent back", ">Hidden edits", ">Hidden details")
_LEGEND = (
    "The whole bill, and the median and worst conversation, against plain Hermes: a minus is a saving.\n"
    "Each call sent back and each edit of text that was out of view is charged as one more model call.\n"
    "Hidden details are other replies that use a name, path or number which was out of view.\n"
    "Thinking stays as recorded, so a lower reasoning level shows what it costs and not what it saves."
)


def blocks(figures: Mapping[str, Any]) -> Iterator[str | Table]:
    yield f"{count(figures['conversations'], 'conversation')}, {count(figures['calls'], 'model call')}."
    failures: Counter[str] = Counter()
    for rules, found in figures["rules"].items():
        alone = sorted(found["alone"].items(), key=lambda item: -item[1]["saved_share"])
        runs = alone if len(found["together"]["features"]) == 1 else [("together", found["together"]), *alone]
        yield Table(_TITLES[rules], _COLUMNS, [_row(name, run) for name, run in runs], _note(found))
        failures.update(found["together"]["failures"])
    if failures:
        yield f"Some calls to features failed, and counted as plain Hermes: {listing(failures)}."
    yield _LEGEND
    if len(figures["rules"]) < len(_TITLES):
        yield "For other kinds of prompt cache, add --rules all."
    yield figures["limit"]


def _row(name: str, run: Mapping[str, Any]) -> list[str]:
    shares = (run["saved_share"], run["median_saved_share"], run["worst"]["saved_share"])
    changes = [f"{-share:+.1%}" if abs(share) >= 0.0005 else "0.0%" for share in shares]
    hidden = f"{run['hidden_edits']:,} of {run['edits']:,}"
    return [name, *changes, f"{run['sent_back']:,}", hidden, f"{run['hidden_details']:,}"]


def _note(found: Mapping[str, Any]) -> str:
    together = found["together"]
    note = (
        f"Tools and system prompt: {together['prefix_tokens']:,} tokens, against {found['plain']['prefix_tokens']:,}."
    )
    if together["worst"]["saved_share"] < 0:
        note += f" The dearest loss is in {together['worst']['id']}."
    return note
