"""Parting what the user wrote from what they pasted. It goes by shape, in any language; in doubt a line is a paste."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import groupby, pairwise
from typing import NamedTuple

from .scripts import UNSPACED

_FENCE = re.compile(r"```+|~~~+")
_BULLET = re.compile(r"\s*(?:[-*•]|\d{1,2}[.)]|#{1,6})\s+(?:\[[ x]\] )?")
_UNSPACED = re.compile(f"[{UNSPACED}]")
_WORD = re.compile(r"(?<!\S)[(\"'*¿¡“«]{0,3}[^\s\d!-@\[-`{-~]++(?:['-][^\W\d_]++)*+[)\"'*.,:;!?]{0,4}(?!\S)")
_SENTENCE_ENDS = (*".?!…。؟।", "\uff1f", "\uff01", "\uff1a")
_SENTENCE_WORDS = 5

# What a whole line looks like. The first that fits names it.
_SHAPES = {
    "log": r"\W{0,2}(?:\d{4}[-/]\d\d[-/]\d\d[T ]\d|\d\d:\d\d:\d\d|[A-Z][a-z]{2} [ \d]\d \d\d:\d\d:"
    r"|(?:TRACE|DEBUG|INFO|WARN|WARNING|ERROR|FATAL|FAILED|npm ERR)\b(?! [a-z])|Traceback \("
    r"|[\w.]{0,80}(?:Error|Exception): )|\s+(?:at \S|File \")",
    "command line": r"\s*(?:[$%❯➜] |PS \S{1,200}>|[A-Z]:\\\S{0,200}>|\S{1,80}@\S{1,120}[$#] |>>> )",
    "table": r"\s*[|│┃+].*[|│┃+]\s*$|[^\t]*+\t|(?:[^,;]*+[,;](?! |$)){2}|(?:\S++(?: \S++)*+ {3,}+){2}",
    "config": r"\s*(?:- )?(?:export |set )?[\"']?[\w.$@/\[\]-]++[\"']?\s*+"
    r"(?:=\s*+\S*+\s*$|= |:\s*+\S*+\s*$|: *[\"'{\[])"
    r"|\s*\[[^\]]*+\]\s*$|\s*[{<][\"{\w?/!]",
    "code": r"\s*[})\]]|.*(?:[{(\[\\]|\);)\s*$",
    "quotation": r"\s*>",
}
_SHAPE = re.compile("|".join(f"({shape})" for shape in _SHAPES.values()))
_KINDS = tuple(_SHAPES)

# Within a sentence, a quoted command ends at its backtick. A bare one has no clear end, so it takes the clause.
_CLAUSE = r"""(?:"[^"]{0,300}+"|(?<!\w)'[^']{0,300}+'|[.?](?!\s|$)|,(?! [^\W\d]++(?:[ ?']|$))|[^,.?。\uff0c])*+"""
_INLINE = re.compile(
    r"(?P<name>`[\w./@~#-]++(?:\(\))?`)|`[^`]++`"
    r"|(?<![!-~])(?:(?P<flag>--?[A-Za-z]|/[A-Za-z]{1,12}:|(?:echo|printf) [!-~][^|]{0,200}\|)"
    r"""|(?!https?://)[!-~]{0,200}?(?:[\w"'\]]=|\(["']|\{\s?["']|<\w++[ >/]))""" + _CLAUSE
)
_INLINE_CLUE = re.compile(r"""[`=<{|]|\(["']|(?<![!-~])[-/]\S""")


class Paste(NamedTuple):
    kind: str
    """`code`, `command line`, `config`, `log`, `quotation`, `table` or `text`."""
    text: str

    @property
    def description(self) -> str:
        lines = self.text.count("\n") + 1
        size = f"{lines:,} lines" if lines > 1 else f"{len(self.text):,} characters"
        return f"[pasted {self.kind}, {size}]"


class Parted(NamedTuple):
    pieces: tuple[str | Paste, ...]
    """The whole text, in order."""

    @property
    def prose(self) -> str:
        """The user's own words alone."""
        return "".join(piece for piece in self.pieces if isinstance(piece, str)).strip()

    @property
    def pastes(self) -> list[Paste]:
        return [piece for piece in self.pieces if isinstance(piece, Paste)]

    @property
    def outline(self) -> str:
        """The user's own words, with each paste's kind and size in its place."""
        return "".join(piece if isinstance(piece, str) else piece.description for piece in self.pieces)


def part(text: str) -> Parted:
    """Takes time in proportion to the text's length."""
    lines = text.splitlines()
    pieces: list[str | Paste] = []
    for is_pasted, group in groupby(zip(_kinds(lines), lines, strict=True), key=lambda pair: bool(pair[0])):
        kinds, run = zip(*group, strict=True)
        if is_pasted:
            pieces += [Paste(max(_KINDS, key=kinds.count) if set(kinds) != {"text"} else "text", "\n".join(run)), "\n"]
        else:
            for line in run:
                pieces += [*_inline(line), "\n"]
    return Parted(tuple(pieces[:-1]))


def is_typed(line: str) -> bool:
    """Whether a line, taken alone, is prose or a command rather than a program's output or a file's content."""
    return _shape(line) in ("", "command line")


def _kinds(lines: list[str]) -> list[str]:
    """Each line's kind of paste; empty for prose."""
    kinds = list(_shapes(lines))
    filled = [number for number, line in enumerate(lines) if line.strip()]
    if len(filled) == 1 and kinds[filled[0]] == "text":  # a short message, with nothing around it to be part of
        return [""] * len(lines)

    # A paste spreads to the fragments beside it, forwards and then backwards.
    for order in (filled, filled[::-1]):
        for before, number in pairwise(order):
            if not kinds[before] or kinds[number] or _FENCE.search(lines[before]):
                continue
            if _is_sentence(lines[number]) and _words(lines[number]) >= _SENTENCE_WORDS:
                continue
            is_value = number > before and lines[before].rstrip().endswith((":", "=", "\\", "|"))
            is_at_edge = number == order[-1] and (number < before or len(lines[number].split()) > 3)
            if is_value or (abs(number - before) == 1 and not is_at_edge and not _is_sentence(lines[number])):
                kinds[number] = kinds[before]

    # A log's line can read as a sentence, so only a blank line lets prose stand between two pastes.
    pasted = [number for number in filled if kinds[number]]
    for first, second in pairwise(pasted):
        blanks = [not line.strip() for line in lines[first + 1 : second]]
        if all(blanks) or not (any(blanks) or _FENCE.search(lines[first])):
            kinds[first + 1 : second] = [kinds[first]] * len(blanks)
    return kinds


def _shapes(lines: list[str]) -> Iterator[str]:
    fence = ""
    for line in lines:
        if fence:
            fence = "" if fence in line else fence
            yield "code"
        elif len(marks := _FENCE.findall(line)) == 1:
            fence = marks[0]
            yield "code"
        else:
            yield _shape(line) if line.strip() else ""


def _shape(line: str) -> str:
    if shape := _SHAPE.match(line):
        return _KINDS[(shape.lastindex or 1) - 1]
    bullet = _BULLET.match(line)
    if not bullet and line.startswith("  "):
        return "" if _is_sentence(line) else "code"
    if _is_sentence(line):
        return ""
    chunks = "".join(piece for piece in _inline(line[bullet.end() if bullet else 0 :]) if isinstance(piece, str))
    words = _words(chunks)
    return "" if words > 1 and 2 * words >= len(chunks.split()) else "text"


def _is_sentence(line: str) -> bool:
    words, ending = _words(line), line.rstrip()
    if 3 * words < 2 * len(line.split()):
        return False
    return ending.endswith(_SENTENCE_ENDS) or (words >= _SENTENCE_WORDS and ending.endswith(":"))


def _words(text: str) -> int:
    """In a script without spaces, two characters make about a word."""
    return len(_WORD.findall(text)) + (0 if text.isascii() else len(_UNSPACED.findall(text)) // 2)


def _inline(line: str) -> Iterator[str | Paste]:
    position = 0
    for match in _INLINE.finditer(line) if _INLINE_CLUE.search(line) else ():
        if not match["name"]:
            yield line[position : match.start()]
            yield Paste("command line" if match["flag"] else "code", match[0])
            position = match.end()
    yield line[position:]
