"""A call's own text, made safe to put in front of a person."""

from __future__ import annotations

from collections.abc import Callable

from .verdict import SENTENCES, Finding

_COMMAND_CHARS = 1200
_SUBJECT_CHARS = 160
_MARGIN = 8000  # redacted along with what is shown, so that a cut cannot halve a secret

Redact = Callable[[str], str]


def shown(text: str, redact: Redact, limit: int = _COMMAND_CHARS) -> str:
    """One redacted line, in which nothing can move the cursor or reorder the text."""
    redacted = redact(text[: limit + _MARGIN]).strip()
    line = "".join(c if c.isprintable() else " ↵ " if c == "\n" else ascii(c)[1:-1] for c in redacted[:limit])
    return line if len(redacted) <= limit >= len(text) - _MARGIN else f"{line}… ({len(text):,} characters in all)"


def sentence(finding: Finding, redact: Redact) -> str:
    return f"{shown(finding.subject, redact, _SUBJECT_CHARS)} {SENTENCES[finding.reason]}."
