"""Find the files that a request names, however it spells them."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path, PurePosixPath, PureWindowsPath
from typing import NamedTuple

from hermes_switchyard.text.scripts import UNSPACED

from .listing import Listing, fold
from .sources import PassedOverError

FILE = "\ufffc"
"""Stands in a request for the name of a file."""
MAX_MENTIONS = 64
_MAX_NAME_CHARS = 260
_MAX_SPELLINGS = 24

_IN_NAME = rf"(?:[^\W{UNSPACED}]|[\u0300-\u036f./\\~-])"
_END = r"(?![A-Za-z0-9_/\\]|[.-][A-Za-z0-9]|\()"
_NAME_END = re.compile(
    rf"""(?x) \.[A-Za-z][A-Za-z0-9]{{0,9}}(?:\.\d{{1,3}}|-[\d-]{{1,10}})?{_END}
    | [/\\][\w-]{{1,60}}{_END} | `[\w-]{{1,60}}(?=`) | @[\w-]{{1,60}}{_END}
    | (?:README|CHANGELOG|CONTRIBUTING|LICEN[CS]E|CODEOWNERS|NOTICE|AUTHORS|[A-Z][a-z]{{2,9}}file){_END}"""
)
_NAME_START = re.compile(rf"(?<!{_IN_NAME})(?=\S)")
_QUOTED = re.compile(r"""(?<!\w)["'`“‘«„「]([^"'`\n“‘«„「]+)$""")
_CLOSING_QUOTES = tuple("\"'`”’»“」")
_SENTENCE = re.compile(r"(?i)\b(?:in|from|see) |(?: \S+){4}")
_DOCUMENT = re.compile(
    r"(?i)\.(mdx?|markdown|txt|rst|adoc|log|ya?ml|toml|jsonl?|ini|cfg|conf|env|properties|xml|csv|tsv|html"
    r"|css|sql|sh|py|tsx?|jsx|go|rs|rb|java|kt|swift|php|cs|cpp|tf|tex|pdf|docx?|xlsx?)$"
)


class Mention(NamedTuple):
    start: int
    end: int
    name: str
    path: PurePosixPath | None
    reason: str = ""
    """Why there is no `path`."""


def might_name_a_file(request: str, listing: Listing) -> bool:
    """Quick, and right even on a stale listing for all but a new file of a rare type named without its folder."""
    return any(_ends(request, listing))


def find(request: str, listing: Listing) -> list[Mention]:
    """Names of files under the root, and names that are plainly of documents but lead to none."""
    mentions: list[Mention] = []
    for end in _ends(request, listing):
        floor = max(mentions[-1].end if mentions else 0, end - _MAX_NAME_CHARS)
        if mention := _mention(request, floor, end, listing):
            mentions.append(mention)
    return mentions


def masked(request: str, mentions: list[Mention]) -> str:
    """The request with `FILE` for each name and the quotes around it."""
    for mention in reversed(mentions):
        request = request[: mention.start] + FILE + request[mention.end :]
    return re.sub(rf"""["'`“‘«„「*<\[@]{{0,3}}{FILE}(?:[:#]L?[\d-]+)?["'`”’»“」*>\]]{{0,3}}""", FILE, request)


def _ends(request: str, listing: Listing) -> Iterator[int]:
    """Where names may end. Pasted code is full of `a.b` and `x/y`, which must cost next to nothing."""
    for found in islice(_NAME_END.finditer(request), MAX_MENTIONS):
        ending, end = found[0], found.end()
        word = request[max(end - _MAX_NAME_CHARS, 0) : end].rsplit(maxsplit=1)[-1].lstrip("\"'`([@")
        if (
            _DOCUMENT.search(ending)
            or ending[0].isupper()
            or listing.has_ending(ending)
            or (".." not in word and os.path.lexists(f"{listing.root}/{word}"))
        ):
            yield end


def _mention(request: str, floor: int, end: int, listing: Listing) -> Mention | None:
    """The longest spelling that leads to a file wins, which is how names with spaces are found."""
    starts = list(_starts(request, floor, end))
    for start in starts:
        try:
            if path := _resolve(request[start:end], listing):
                return Mention(start, end, request[start:end], path)
        except PassedOverError as error:
            return Mention(start, end, request[start:end], None, error.reason)
    words = request[starts[0] : end].split() if starts else []
    if words and _DOCUMENT.search(name := words[-1].lstrip("\"'`([@")) and "://" not in name:
        return Mention(end - len(name), end, name, None, "source_unavailable")
    return None


def _starts(request: str, floor: int, end: int) -> Iterator[int]:
    quoted = _QUOTED.search(request, floor, end)
    if quoted and request.startswith(_CLOSING_QUOTES, end) and not _SENTENCE.search(quoted[1]):
        yield quoted.start(1)
        return
    floor = max(floor, request.rfind("\n", floor, end))
    starts = [match.start() for match in _NAME_START.finditer(request, floor, end)]
    # What follows a drive letter, a URL's scheme or a folder with an unspaced name is no name of its own.
    yield from (
        at for at in starts[-_MAX_SPELLINGS:] if not _continues_a_path(request[max(floor, at - 60) : at], request[at])
    )


def _continues_a_path(before: str, first: str) -> bool:
    return bool(re.search(r"[/\\][^\s,;]*$", before) or (first in "/\\" and re.search(r"\w:?$", before)))


def _resolve(name: str, listing: Listing) -> PurePosixPath | None:
    unescaped = name.replace("\\ ", " ")
    # Windows paths take either slash, so this reads both kinds on any system.
    spelled = PureWindowsPath(Path.home(), unescaped[2:]) if name[:2] in ("~/", "~\\") else PureWindowsPath(unescaped)
    parts = _beneath(spelled, listing) if spelled.anchor else spelled.parts
    if parts is None or ".." in parts:
        if _DOCUMENT.search(name) and " " not in name:
            raise PassedOverError("invalid_source")
        return None
    path = PurePosixPath(*parts)
    if os.path.lexists(place := listing.root / path) and not os.path.isdir(place):  # noqa: PTH112
        return path
    found = listing.ending_with(path) if parts else []
    if not found and name.isupper():  # README, for README.md
        found = [other for end in (".md", ".rst", ".txt") for other in listing.ending_with(PurePosixPath(name + end))]
    from_root = [other for other in found if len(other.parts) == len(parts)]
    if from_root or spelled.anchor or name.startswith(("./", ".\\")):
        found = from_root
    if len(found) > 1:
        raise PassedOverError("ambiguous_source")
    return found[0] if found else None


def _beneath(absolute: PureWindowsPath, listing: Listing) -> tuple[str, ...] | None:
    root = PureWindowsPath(listing.root).parts
    inside = list(map(fold, absolute.parts[: len(root)])) == list(map(fold, root))
    return absolute.parts[len(root) :] if inside else None
