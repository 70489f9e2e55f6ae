"""Reading a tool's output: what in it is noise, and what kind of news it is."""

from __future__ import annotations

import re
from functools import cached_property

from attrs import frozen

_WINDOW = 6_000  # characters read from each end; excerpts for Jev come from far inside it
_ENDING = 400  # where programs put their verdict

_COLOUR = re.compile(r"\x1b\[[\d;]*[A-Za-z]")
_CLOCK = r"\d\d?:\d\d:\d\d(?:[.,]\d+)?"
_TIMES = re.compile(
    rf"""(?mx) ^\[? \d{{4}}[-/]\d\d[-/]\d\d [T\ ] {_CLOCK}  # a log line's own date; any other may be how far a job got
    | (?<![\d.]) (?: {_CLOCK} | (?:\d+m\ ?)? \d+(?:\.\d+)? \ ? (?:[mµun]?s|secs?|seconds?)\b )"""
)
# Only numbers of these kinds are noise. Any other that moves is progress.
_NAMES = re.compile(
    r"""(?x) \b (?: 0x[0-9a-fA-F]{4,} | \d{13,}                         # addresses
    | [0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}
    | (?i:request|req|trace|correlation)(?:[ _-]?[Ii][Dd])? [\ :="_]{1,4}
      (?=[\w-]{0,40}[a-zA-Z]) (?=[\w-]{0,40}\d) [\w-]{6,}
    | (?i:pid|seed) [\ :=]{1,3} \d+
    | tmp[\w.]{6,} | pytest-\d+ | go-build\d+ )                         # temporary names
    | ",\ line\ \d+                                                     # places in code, which edits move
    | \.(?:py|go|rs|rb|php|java|kt|cs|swift|c|cc|cpp|h|[cm]?[jt]sx?) [:(]\d+(?:[:,]\d+)?"""
)
_INCIDENTAL_KEY = re.compile(r"duration|elapsed|seconds|time|_ms$|^pid$")
_PENDING = re.compile(
    r"""(?imx) \b (?: pending | queued | in[\ _-]progress | still\ \w+ing | not\ (?:yet\ )?ready | waiting\ for | ETA
    | starting\ up | try\ again | retry[\ -](?:after|in) | no\ response | service\ unavailable | too\ many\ requests
    | (?:status|state|phase) \W{1,4} (?!fail|miss) \w+ing ) \b
    | ^ (?!fail|miss) \w+ing [.…]* $"""
)
_LASTING = re.compile(
    r"\b(?:Syntax|Indentation|Name|Type|Import|ModuleNotFound|Reference)Error\b|command not found"
    r"|\b[1-9]\d* (?:failing|failed)\b|^No process with"
)
_PASSING = re.compile(
    r"(?i)timed? ?out|connection|network|unreachable|temporar|rate.?limit|\b(?:429|50[234]|busy|lock(?:ed)?)\b"
)
_TROUBLE = re.compile(
    r"(?i)error|exception|(?<!\b0 )fail|fatal|denied|refused|invalid|missing|unknown|mismatch|wrong|unable|cannot"
    r"|\bnot found|\bno such|\bcould ?n[o']t|[✗✘❌]"
)
_WORK_DONE = re.compile(
    r"(?i)\b(?:ok|pass(?:ed)?|done|success\w*|wrote|written|saved|generated|created|built|complete\w*|finished)\b|[✓✔✅]"
)


@frozen(eq=False)
class Outcome:
    """Equal for results that differ only in noise. Most calls never come back, so it is removed only to compare."""

    output: str
    figures: tuple[float, ...]
    """The numbers in a JSON result."""

    def __hash__(self) -> int:
        return hash(self.figures)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Outcome) or self.figures != other.figures:
            return False
        return self.output == other.output or self._essence == other._essence

    @cached_property
    def _essence(self) -> int:
        return hash(_NAMES.sub("#", without_times(self.output)))


def trimmed(output: str) -> str:
    """Its two ends, without colours. The count of lines between them shows growth."""
    if len(output) > 2 * _WINDOW:
        lines = output.count("\n")
        output = f"{output[:_WINDOW]}\n[{lines} lines]\n{output[-_WINDOW:]}"
    return _COLOUR.sub("", output).strip()


def without_times(output: str) -> str:
    return _TIMES.sub("#", output)


def is_incidental(key: str) -> bool:
    """Whether a number under this key of a JSON result differs on every run."""
    return bool(_INCIDENTAL_KEY.search(key))


def is_pending(output: str) -> bool:
    return bool(_PENDING.search(output[-_ENDING:]))


def shows_lasting_fault(output: str) -> bool:
    """One that no amount of waiting cures."""
    return bool(_LASTING.search(output[-_ENDING:]))


def shows_passing_fault(output: str) -> bool:
    """One that may be gone at the next try."""
    return bool(_PASSING.search(output[-_ENDING:])) and not shows_lasting_fault(output)


def shows_trouble(output: str) -> bool:
    return bool(_TROUBLE.search(output[-_ENDING:]))


def reports_work_done(output: str) -> bool:
    return bool(_WORK_DONE.search(output[-_ENDING:])) and not shows_trouble(output)
