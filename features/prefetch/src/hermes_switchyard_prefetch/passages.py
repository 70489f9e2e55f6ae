"""Split a file by its structure: sections and paragraphs, definitions, tables of settings, log entries."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import chain, islice
from statistics import median_high
from typing import NamedTuple, TypeVar

from .sources import Source

T = TypeVar("T")

MAX_LINES = 12
MAX_CHARS = 1_400

_PROSE = frozenset({".md", ".markdown", ".mdx", ".rst", ".txt", ".adoc", ".org", ".tex", ""})
_RECORDS = frozenset({".log", ".out", ".jsonl", ".ndjson", ".csv", ".tsv"})
_TIMESTAMP = re.compile(r"(?m)^\W?(?:\d{4}[-/]\d\d[-/]\d\d[ T]|\w{3} +\d+ )?\d\d:\d\d:\d\d")
_LINE = re.compile(
    # A line that fits; else as much as fits up to the end of a sentence, of a word, or of the room.
    rf"(?m).{{1,{MAX_CHARS}}}$|.{{{MAX_CHARS // 2},{MAX_CHARS - 1}}}(?:[.!?](?= )|。)"
    rf"|.{{{MAX_CHARS // 2},{MAX_CHARS - 1}}}[ ,]|.{{1,{MAX_CHARS}}}"
)
_HEADING = re.compile(r"(#{1,6}) +(.*)")
_UNDERLINE = re.compile(r"([=~^*-])\1{2,}\s*$")
_FENCE = re.compile(r"\s*(?:```|~~~)")
_ITEM = re.compile(r"\s*(?:[-*+|]|\d+[.)])[ -]")
_SENTENCE_BREAK = re.compile(r"(?<=[^\sA-Z][.!?]) +(?=[A-Z\"“])|(?<=。)")
_TABLE = re.compile(r"\[+([^\],]+)\]+\s*$")
_COMMENT = ("#", "//", "/*", "*", ";", "--", "@")
_DEFINITION = re.compile(r"\s*(?:(?:export|pub|async|public|private|static) )*(?:def|class|function|func|fn) ")
_CELL = re.compile(r'"[^"]+"|[^,;\t"\s][^,;\t]*')
_TABLE_TOP = 20
_CLOSER = ("}", "]", ")")
_MAX_NAME_CHARS = 200


class Line(NamedTuple):
    """A line that is not blank, or a piece of a long one."""

    start: int
    end: int
    text: str
    after_gap: bool

    @property
    def indent(self) -> int:
        return len(self.text) - len(self.text.lstrip())


class Statement(NamedTuple):
    """A sentence, list item, setting or line of code: what is matched against a question."""

    text: str
    context: str
    """The heading, keys or definition that it comes under."""
    start: int
    end: int
    """The span of the lines that hold it."""


class Passage(NamedTuple):
    source: Source
    start: int
    end: int
    context: str
    statements: tuple[Statement, ...]
    is_record: bool = False

    @property
    def text(self) -> str:
        return self.source.text[self.start : self.end]

    @property
    def lines(self) -> tuple[int, int]:
        first = self.source.text.count("\n", 0, self.start) + 1
        return first, first + self.text.count("\n")


def split(source: Source, start: int = 0, end: int | None = None) -> list[Passage]:
    """The passages between two offsets of a source."""
    text, suffix = source.text, source.path.suffix.lower()
    lines = list(_lines(text, start, len(text) if end is None else end))
    if holds_records(source):
        return list(_records(source, lines))
    if suffix in _PROSE and not source.path.name.endswith("file"):
        return list(_prose(source, lines, _heading_before(text, start)))
    return list(_nested(source, lines))


def holds_records(source: Source) -> bool:
    """A log or a table."""
    if source.path.suffix.lower() in _RECORDS or ".log" in source.path.suffixes:
        return True
    return len(_TIMESTAMP.findall(source.text, 0, 2000)) > 5


def _lines(text: str, start: int, end: int) -> Iterator[Line]:
    previous = start
    for match in _LINE.finditer(text, start, end):
        if not match[0].isspace():
            yield Line(match.start(), match.end(), match[0], text.count("\n", previous, match.start()) > 1)
            previous = match.end()


def _packed(source: Source, statements: list[Statement], *, is_record: bool = False) -> Iterator[Passage]:
    """Consecutive statements as passages within the limits. Those of one line stay together."""
    first = 0
    for at, (last, following) in enumerate(_with_next(statements), 1):
        head, end = statements[first], last.end
        if following is None or (following.end > end and not _fits(source, head.start, following.end)):
            yield Passage(source, head.start, end, head.context, tuple(statements[first:at]), is_record)
            first = at


def _with_next(items: list[T]) -> Iterator[tuple[T, T | None]]:
    return zip(items, chain(items[1:], [None]), strict=False)


def _fits(source: Source, start: int, end: int) -> bool:
    return end - start <= MAX_CHARS and source.text.count("\n", start, end) < MAX_LINES


def _statement(line: Line, *names: str) -> Statement:
    """A name that is too long is left out, since a cut one could hide a secret from redaction."""
    context = " > ".join(name for name in names if 0 < len(name) <= _MAX_NAME_CHARS)
    return Statement(line.text.strip(), context, line.start, line.end)


def _records(source: Source, lines: list[Line]) -> Iterator[Passage]:
    """One passage for each entry, with the indented lines of its stack trace."""
    is_table = source.path.suffix.lower() in (".csv", ".tsv")
    header = _column_names(source.text) if is_table and lines else None
    entry: list[Statement] = []
    in_trace = False
    for line in lines:
        continues = line.indent or line.text.startswith(("Traceback", "Caused by"))
        if not (continues or (in_trace and re.match(r"[\w.]+(?:Error|Exception)", line.text))):
            yield from _packed(source, entry, is_record=True)
            entry = []
        columns = header.text if header and line.start >= header.end else ""
        entry.append(Statement(line.text.strip(), columns, line.start, line.end))
        in_trace = bool(continues)
    yield from _packed(source, entry, is_record=True)


def _column_names(text: str) -> Line:
    """The first line that is as full as a usual row. Exports put a title or notes above it."""
    lines = list(islice(_lines(text, 0, len(text)), _TABLE_TOP))
    widths = [len(_CELL.findall(line.text)) for line in lines]
    usual = median_high(widths)
    return next(line for line, width in zip(lines, widths, strict=True) if width >= usual)


def _heading_before(text: str, offset: int) -> str:
    found = _HEADING.match(text, text.rfind("\n#", 0, offset) + 1, offset)
    return found[2] if found else ""


def _prose(source: Source, lines: list[Line], heading: str) -> Iterator[Passage]:
    block: list[Line] = []
    headings = {0: heading}
    fenced = False
    for line, following in _with_next(lines):
        title = None if fenced else _title(line, following)
        # "Run this:" and what it introduces are one passage.
        breaks = line.after_gap and not fenced and not (block and block[-1].text.rstrip().endswith(":"))
        if title or breaks:
            yield from _packed(source, _sentences(block, _trail(headings)))
            block = []
        if title:
            headings = {level: name for level, name in headings.items() if 0 < level < title[0]} | dict([title])
        elif block or not _UNDERLINE.match(line.text):
            block.append(line)
        fenced ^= bool(_FENCE.match(line.text))
    yield from _packed(source, _sentences(block, _trail(headings)))


def _title(line: Line, following: Line | None) -> tuple[int, str] | None:
    """A heading's level and name. One with nothing under it is left as text, so that it can be found."""
    if following is None or len(line.text) > _MAX_NAME_CHARS // 2:
        return None
    if found := _HEADING.match(line.text):
        return len(found[1]), found[2].strip()
    if not following.after_gap and _UNDERLINE.match(following.text) and (line.after_gap or not line.start):
        return 1 if following.text[0] == "=" else 2, line.text.strip()
    return None


def _trail(headings: dict[int, str]) -> str:
    """The nearest headings. The document's title says nothing about one section as against another."""
    names = [name for level, name in headings.items() if level > 1] or list(headings.values())
    return " > ".join(names[-2:])


def _sentences(block: list[Line], heading: str) -> list[Statement]:
    joined: list[Statement] = []
    columns, wraps, fenced = "", False, False
    for line in block:
        fenced ^= bool(_FENCE.match(line.text))
        is_row = line.text.lstrip().startswith("|")
        if wraps and not fenced and not _ITEM.match(line.text) and line.end - joined[-1].start < MAX_CHARS // 3:
            joined[-1] = joined[-1]._replace(text=f"{joined[-1].text} {line.text.strip()}", end=line.end)
        else:
            joined.append(_statement(line, heading, columns if is_row else ""))
        if is_row and not columns:
            columns = line.text.strip()
        wraps = not (is_row or fenced) and len(line.text) > 45 and line.text[-1] not in ".!?:"
    return [whole._replace(text=text) for whole in joined for text in _SENTENCE_BREAK.split(whole.text) if text]


def _nested(source: Source, lines: list[Line]) -> Iterator[Passage]:
    """Code and configuration. A statement's context is its table and the less indented lines above it."""
    block: list[Statement] = []
    parents: list[Line] = []
    table, previous = "", None
    for line, following in _with_next(lines):
        header = _TABLE.match(line.text)
        opens = following is not None and following.indent > line.indent
        if previous and (header or _starts_block(line, previous, parents, opens=opens)):
            yield from _packed(source, block)
            block = []
        table = header[1] if header else table
        while parents and parents[-1].indent >= line.indent:
            parents.pop()
        names = [parent.text.strip(' \t:{["').partition("(")[0] for parent in parents[:3]]
        block.append(_statement(line, "" if header else table, *names))
        parents.append(line)
        previous = line
    yield from _packed(source, block)


def _starts_block(line: Line, previous: Line, parents: list[Line], *, opens: bool) -> bool:
    if line.text.lstrip().startswith(_CLOSER):
        return False
    if line.after_gap:
        in_function = any(
            _DEFINITION.match(up.text) and "class " not in up.text for up in parents if up.indent < line.indent
        )
        return not in_function
    if previous.text.lstrip().startswith(_COMMENT):
        return False
    in_code = any(_DEFINITION.match(up.text) for up in parents if up.indent < line.indent)
    return not in_code and line.indent <= 4 and line.indent < previous.indent + (opens and not line.indent)
