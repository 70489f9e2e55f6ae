"""Receipt lines: shown to a person, kept out of machine-read replies, and never sent to the model."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Mapping, MutableMapping
from typing import Any

from attrs import define

from .. import hermes
from ..contract.events import Turn
from ..runtime.profile import Profile

_GAP = "\n\n"
_NOTICE = r"Switchyard: \w+ refused the request .*"
_MACHINE_READ = re.compile(
    r'\s*(?:\{|\[\s*[\[{"\d\]-]|```json|\W{0,2}(?:\[?SILENT\]?|NO[_ ]REPLY)\W*$)|(?s:.*)\[SILENT\]'
)


@define
class _Streamed:
    text: str = ""


def append(profile: Profile, event: Mapping[str, Any]) -> str | None:
    """Add the lines to the reply, unless the CLI has streamed it already: then `stream` shows them."""
    turn = profile.conversations.turn(hermes.session_of(event))
    reply = event.get("response_text") or ""
    if not (turn.attended and turn.lines) or _MACHINE_READ.match(reply):
        return None
    text = _GAP + "\n".join(turn.lines.values())
    if _streamer(profile, turn) is None:
        return reply + text
    turn.state(_Streamed).text = text
    return None


def stream(profile: Profile, turn: Turn) -> None:
    if (text := turn.state(_Streamed).text) and (write := _streamer(profile, turn)):
        write(text)


def strip(profile: Profile, body: Mapping[str, Any]) -> bool:
    """Take our lines out of earlier replies, where newer Hermes stores them. True if there were any."""
    patterns = (feature.manifest.line_pattern for feature in profile.configuration.features.values())
    line = "|".join([_NOTICE, *filter(None, patterns)])
    ours = re.compile(rf"(?:(?:{line})(?:\n|\Z))+")
    stripped = False
    for holder, key in _assistant_texts(body):
        reply, gap, last = holder[key].rpartition(_GAP)
        if gap and ours.fullmatch(last):
            holder[key], stripped = reply, True
    return stripped


def _streamer(profile: Profile, turn: Turn) -> Callable[[str], object] | None:
    cli = hermes.interactive_cli(profile.profiles.ctx) if turn.platform == "cli" else None
    agent = getattr(cli, "agent", None)
    if agent is None or profile.conversations.get(agent.session_id) is not turn.conversation:
        return None  # a `/background` task has an agent of its own, and must not write into the user's reply
    return hermes.streamer(agent)


def _assistant_texts(body: Mapping[str, Any]) -> Iterator[tuple[MutableMapping[str, Any], str]]:
    for message in body.get("messages") or body.get("input") or ():
        if not isinstance(message, dict) or message.get("role") != "assistant":
            continue
        content = message.get("content")
        if isinstance(content, str):
            yield message, "content"
        elif isinstance(content, list):
            yield from (
                (part, "text") for part in content if isinstance(part, dict) and isinstance(part.get("text"), str)
            )
