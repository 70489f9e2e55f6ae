"""Outcome labels, collected as turns run. They are counted in `stats` and change no decision."""

from __future__ import annotations

import re

from attrs import define

# Only openings that deny or correct the reading of the request; vaguer displeasure is not counted.
_CORRECTION = (
    r"(?i)\W*(?:no[,.!]? +(?:i (?:meant|said|asked|wanted)|that'?s (?:not|(?:the )?wrong)|not that|wrong)"
    r"|that(?:'s| is) (?:not what i|(?:the )?wrong|incorrect)|not what i (?:asked|meant|wanted)"
    r"|i (?:meant|didn't (?:ask|say|mean))|you misunderstood|wrong (?:file|skill|one|answer))\b"
)


@define
class Outcome:
    tool_error: bool = False


def is_correction(request: str) -> bool:
    return re.match(_CORRECTION, request[:80].replace("’", "'")) is not None
