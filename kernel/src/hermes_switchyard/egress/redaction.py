"""Hermes's scrubber, made strict: no fragment of a secret stays, at any depth, and cutting comes last."""

from __future__ import annotations

import re
import string
from collections.abc import Callable, Iterable, Mapping
from functools import cache, lru_cache, partial
from typing import Any

from ..contract.questions import Excerpt, JevError
from ..text import pastes
from . import doubts
from . import secret_patterns as patterns
from .aliases import Aliases
from .consent import Request
from .plain import plain
from .secret_patterns import MASK

Scrub = Callable[[str], str]

UNBOUNDED = "unbounded_credential"
MAX_DEPTH = 60  # System One takes 64 levels in all

_GAP = " […] "
_MARGIN = 1_100  # further than a rule looks for what names a secret
_LONGEST_SECRET = 8_000
_PROSE_MARGIN = 16_000  # the subject counts anywhere in a message
_KEY_CHARACTERS = string.ascii_letters + string.digits + "+/=._-"
_SEAM = " \ue003|,;\t  "  # with every delimiter, so that a table runs on across it
_REMEMBERED_CHARS = 4_000
_STEP = 64
_UNENCODABLE = re.compile("[\ud800-\udfff]")
_PREVIEW = re.compile(r"(?<=(.{6}))\.\.\.(?=(.{4}))", re.DOTALL)
_LONG_RUN = re.compile(r"(?<![\w.+-])(?:[\w.+-]{160,}|(?:[\w+-]++\.){6}[\w.+-]*)", re.ASCII)
# Escapes end in a letter or digit, which would hide the start of a secret from rules that look for one.
_ESCAPE = re.compile(r"\\[nrt]|\\u[0-9a-f]{4}|%(?:0A|20|22|3D)")
_BOUNDARY = "\ue002"
_HELD = re.compile("\ue000(\\d+)\ue001")


class Redactor:
    """`scrub` is Hermes's scrubber. `known` are secrets to mask wherever they stand, such as the user's keys.

    Where a credential's value has no clear bounds, the whole stretch is masked or, with `refuses`, `JevError` raised.
    Text that is to leave the machine needs its request's `aliases`.
    """

    def __init__(
        self,
        scrub: Scrub,
        known: Iterable[str] = (),
        *,
        refuses: bool = False,
        aliases: Aliases | None = None,
    ) -> None:
        self._aliases = aliases
        self._refuses = refuses
        self._scrub = scrub
        self._read = cache(partial(_recall, scrub))  # a request may be put together twice
        self._known = sorted(known, key=len, reverse=True)  # one may start with another

    def text(self, text: str) -> str:
        """Text without a secret comes back as it was. Otherwise it loses its escapes and invisible characters too."""
        visible = plain(text)
        clean, has_doubts = self._read(self._without_known(visible))
        if has_doubts and self._refuses:
            raise JevError(UNBOUNDED)
        clean = self._aliases.text(clean) if self._aliases else clean
        return _UNENCODABLE.sub("\ufffd", text if clean == visible else clean)

    def value(self, value: object, depth: int = 0) -> Any:
        """Any JSON value, with its `Excerpt`s cut to size."""
        if depth > MAX_DEPTH:
            raise JevError("request_too_deep")
        if isinstance(value, Request):
            parted = pastes.part(plain(value.text))
            pasted = "\n".join(paste.text for paste in parted.pastes)
            return _excerpt(parted.outline, value.limit, partial(self._prose, pasted=pasted), _PROSE_MARGIN)
        if isinstance(value, Excerpt):
            return _excerpt(value.text, value.limit, self.text)
        if isinstance(value, Mapping):
            return {
                name: MASK if patterns.is_secret_field(plain(str(key)), item) else self.value(item, depth + 1)
                for name, (key, item) in zip(self.names(value), value.items(), strict=True)
            }
        if isinstance(value, list | tuple):
            return [self.value(item, depth + 1) for item in value]
        return value if value is None or isinstance(value, int | float) else self.text(str(value))

    def names(self, names: Iterable[object]) -> list[str]:
        """Keys, kept distinct where redaction makes them equal."""
        distinct: dict[str, None] = {}
        for index, name in enumerate(names):
            clean = self.text(str(name))
            while clean in distinct:
                clean += f" {index}"
            distinct[clean] = None
        return list(distinct)

    def _prose(self, prose: str, pasted: str) -> str:
        clean = _bounded(self._scrub, self._without_known(prose))
        if doubts.in_prose(clean):
            raise JevError(UNBOUNDED)
        clean = doubts.without_odd_words(clean, pasted)
        return _UNENCODABLE.sub("\ufffd", self._aliases.text(clean, is_prose=True) if self._aliases else clean)

    def _without_known(self, text: str) -> str:
        for secret in self._known:
            text = text.replace(secret, MASK)
        return text


def _read(scrub: Scrub, text: str) -> tuple[str, bool]:
    """The text with its secrets and doubts masked, and whether it had doubts."""
    clean = _bounded(scrub, text)
    spans = doubts.spans(clean)
    return _masked(clean, spans), bool(spans)


def _recall(scrub: Scrub, text: str) -> tuple[str, bool]:
    """A page's controls, a catalog's names and a feature's questions recur from one request to the next."""
    if len(text) > _REMEMBERED_CHARS or _LONG_RUN.search(text):
        return _read(scrub, text)
    return _read_again(scrub, text, scrub(text))


@lru_cache(maxsize=1024)
def _read_again(scrub: Scrub, text: str, _scrubbed: str) -> tuple[str, bool]:
    """`_scrubbed` only tells the cache when Hermes's scrubber has learned a secret, or serves another profile."""
    return _read(scrub, text)


def _bounded(scrub: Scrub, text: str) -> str:
    spaced = _ESCAPE.sub(rf"\g<0>{_BOUNDARY}", text)
    clean = _scrub_strictly(scrub, patterns.mask(spaced))
    return text if clean == spaced else patterns.mask_wrapped(clean.replace(_BOUNDARY, "").replace(2 * MASK, MASK))


def _scrub_strictly(scrub: Scrub, text: str) -> str:
    held: list[str] = []

    def hold(kept: str) -> str:
        held.append(kept)
        return f"\ue000{len(held) - 1}\ue001"

    def shorten(match: re.Match[str]) -> str:
        """The scrubber takes quadratic time or worse on a long or much-dotted run, so it judges one in pieces."""
        run = match[0]
        pieces = " ".join(run[start : start + 2 * _STEP] for start in range(0, len(run), _STEP))
        return hold(run) if scrub(pieces) == pieces else MASK

    shown = _HELD.sub(lambda match: hold(match[0]), text)
    shown = patterns.spare_names(_LONG_RUN.sub(shorten, shown), hold)
    scrubbed = scrub(shown)
    clean = shown if scrubbed == shown else _without_previews(scrubbed, shown)
    return _HELD.sub(lambda match: held[int(match[1])], clean)


def _masked(text: str, spans: Iterable[doubts.Span]) -> str:
    pieces, position = [], 0
    for start, end in spans:
        pieces += [text[position:start], patterns.in_place_of(text[start:end])]
        position = end
    return "".join(pieces) + text[position:]


def _excerpt(text: str, limit: int, clean: Callable[[str], str], margin: int = _MARGIN) -> str:
    """The start and the end, since a request often follows what was pasted.

    They are redacted together, as a table's heading explains its last rows, and with a margin that is then dropped.
    """
    window = limit + margin
    # Neither end stops in the middle of a key.
    after, before = text[window : window + _LONGEST_SECRET], text[-window - _LONGEST_SECRET : -window]
    first = window + len(after) - len(after.lstrip(_KEY_CHARACTERS))
    last = window + len(before) - len(before.rstrip(_KEY_CHARACTERS))
    is_cut = len(text) > first + last
    head = tail = clean(text[:first].replace(_SEAM, " ") + _SEAM + text[-last:] if is_cut else text)
    if is_cut and _SEAM in head:  # unless it fell inside what was masked
        head, _, tail = head.partition(_SEAM)
        head, tail = head[:-margin], tail[margin:]
    elif len(head) <= limit:
        return head
    half = (limit - len(_GAP)) // 2
    return head[:half] + _GAP + tail[-half:] if half > 0 else head[:limit]


def _without_previews(scrubbed: str, original: str) -> str:
    """Hermes leaves a secret's first 6 and last 4 characters around an ellipsis."""
    innocent = set(_PREVIEW.findall(original))
    pieces, position = [], 0
    for match in _PREVIEW.finditer(scrubbed):
        if match.groups() not in innocent:
            pieces += [scrubbed[position : max(position, match.start() - 6)], MASK]
            position = match.end() + 4
    return patterns.MASKED_PHONE.sub(MASK, "".join([*pieces, scrubbed[position:]]))
