"""Whether a test, lint or build run passed. Only its own exit code or its summary can say so."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from typing import Literal

from hermes_switchyard.shell import Step, source

Verdict = Literal["passed", "failed", "unknown"]

_ENDING = 3_000
_TIMED_OUT = 124
_PASS_THROUGH = frozenset({"head", "tail", "cat", "tee"})
_COUNTS_FAILURES = re.compile(r"\b[1-9]\d*[ ](?:fail|failed|failing|failures?)\b")
_SUMS_UP_FAILURE = re.compile(
    rf"""(?mx) {_COUNTS_FAILURES.pattern} | \b[1-9]\d*\ (?:errors?\b|issues?:)
    | \bFAIL(?:ED|URE)?\b | \b(?:Failures|Errors|Failed):\ +[1-9] | ^\#\ fail\ [1-9] | ^make\S*\ \*\*\*
    | \+\ Timeout\ \+ | Interrupt | ^(?:Killed|Terminated) | no\ tests\ ran"""
)
_SUMS_UP_SUCCESS = {
    "test": re.compile(
        r"""(?mx) \b[1-9]\d*\ pass(?:ed|ing)?\b | ^(?:\[\S+\]\ )? (?:OK\b|PASS$|ok\ *\t|ok\ \ ) | \b0\ failures\b
        | (?i:\btests\ passed) | ^Passed! | ^\#\ fail\ 0 | BUILD\ SUCCESS"""
    ),
    "lint": re.compile(
        r"(?i)all checks passed|\b(?:no|0) (?:\w+ ){0,3}(?:issues|errors|problems|offenses)\b|Finished `"
    ),
    "build": re.compile(r"(?i)build (?:succe|complete)|compiled successfully|successfully built|built in |Finished `"),
}
_SHOWS_ERROR = re.compile(
    r"(?m)\b\w*(?:Error|Exception)\b|\bERROR\b|\berror(?:\[\w+\]|:| TS)|npm ERR!|^panic:|(?i:timed? ?out)"
    r"|command not found|^\S+\.\w+:\d+:\d+: (?!warning|note)"
)


def of(steps: Sequence[Step], exit_code: object, output: str) -> Mapping[Step, Verdict]:
    """For each check among a command's steps."""
    ending = output[-_ENDING:]
    return {
        step: _verdict(step, steps[position + 1 :], exit_code, ending)
        for position, step in enumerate(steps)
        if step.check and not step.background
    }


def sums_up_failure(output: str) -> bool:
    return bool(_SUMS_UP_FAILURE.search(output[-_ENDING:]))


def _verdict(check: Step, later: Sequence[Step], exit_code: object, ending: str) -> Verdict:
    if check.decides_exit_code and exit_code == 0:
        # A script may count its failures and exit with 0 all the same.
        last_line = ending.rpartition("\n")[2]
        return "failed" if _COUNTS_FAILURES.search(last_line) else "passed"
    if check.decides_exit_code and not later:
        return "failed"
    echoed = _echoed_exit_code(check, later, ending)
    if echoed is not None:
        return "passed" if echoed == 0 else "failed"
    if sums_up_failure(ending):
        return "failed"
    if _SUMS_UP_SUCCESS[check.check or "test"].search(ending):
        return "passed"
    if check.decides_exit_code or exit_code == _TIMED_OUT or _SHOWS_ERROR.search(ending):
        return "failed"
    return "passed" if _had_nothing_to_report(check, later, ending) else "unknown"


def _echoed_exit_code(check: Step, later: Sequence[Step], ending: str) -> int | None:
    """What `; echo exit=$?` printed. After a pipe only `PIPESTATUS` holds the check's own code."""
    echo = next((step for step in later if not step.fed), None)
    if echo is None or echo.program != "echo":
        return None
    template = " ".join(map(source, echo.arguments))
    variables = ["${PIPESTATUS[0]}"] if check.piped else ["${PIPESTATUS[0]}", "${?}"]
    for variable in variables:
        before, found, after = template.partition(variable)
        codes = re.findall(rf"(?m)^{re.escape(before)}(\d{{1,3}}){re.escape(after)}$", ending) if found else []
        if codes:
            return int(codes[-1])
    return None


def _had_nothing_to_report(check: Step, later: Sequence[Step], ending: str) -> bool:
    """Compilers and linters sum up success by silence, which counts if nothing could have swallowed a complaint."""
    all_shown = not any(file.redirected for file in check.files)
    unfiltered = all(step.program in _PASS_THROUGH for step in later)
    return check.check != "test" and not ending and all_shown and unfiltered
