"""The completion check: a reply that claims success needs a passing check that is newer than the edits."""

from __future__ import annotations

import re
from collections.abc import Sequence

from attrs import Factory, define

from hermes_switchyard import Continue, Decision, Draft

from .steps import Step

MAX_NUDGES = 2

_START = (
    r"(?:^|[;&(\n] *)(?:\w+=\S* +|timeout \S+ +|(?:time|env|npx|uvx) |(?:bundle|pnpm) exec "
    r"|(?:uv|poetry|pipenv|hatch) run (?:--[\w-]+ )*|(?:[\w./-]*/)?python[\d.]* -m )*"
)
_SCRIPT = r"(?:npm|pnpm|yarn|bun)(?: run)? "
_CHECKS = {
    kind: re.compile(rf"{_START}(?:[\w./-]*/)?(?:{programs})(?![\w.-])")
    for kind, programs in {
        "test": r"pytest|unittest|tox|nox|jest|vitest|mocha|rspec|phpunit|ctest|bats|node --test"
        rf"|{_SCRIPT}test|(?:cargo|go|dotnet|mix|swift|deno|mvnw?|gradlew?|make|just|rake|playwright) (?:test|verify)"
        r"|(?:(?:python[\d.]*|bash|sh) )?(?:[\w./-]*/)?(?:run[_-])?tests?(?:_\w+)?\.(?:py|sh)",
        "lint": r"ruff check|mypy|pyright|flake8|pylint|eslint|tsc|rubocop|shellcheck|golangci-lint|go vet"
        rf"|cargo (?:clippy|check)|{_SCRIPT}(?:lint|typecheck)|(?:make|just) (?:lint|check)",
        "build": rf"{_SCRIPT}build|(?:cargo|go|dotnet|swift|gradlew?|docker|uv|make|just) build|cmake --build"
        r"|mvnw? (?:package|compile|install)|ninja|make(?: -j ?\d*| all)*(?= *(?:$|[|;&]|\d?>))",
    }.items()
}
_NO_REAL_RUN = re.compile(r" --(?:help|version|dry-run|collect-only|list\w*)\b")
_HIDES_EXIT_CODE = re.compile(r"\||;")
_REPORTS_FAILURE = re.compile(
    r"\b[1-9]\d* (?:failed|failing|failures?|errors?)\b|\bFAIL(?:ED)?\b|\berror(?:\[\w+\]|:| TS)"
)
_PROSE = re.compile(r"(?i)\.(?:md|rst|txt|adoc)$")
_CLAIM = re.compile(
    r"(?i)\b(?:done|fixed|resolved|implemented|completed?|finished|success(?:ful(?:ly)?)?|all set|green"
    r"|pass(?:es|ed|ing)?|works|working|builds)\b|✅"
)
_ADMISSION = re.compile(
    r"(?i)\b(?:still (?:fail|broken|red|error)|(?:is|are|keeps?) failing|unable to|untested|unverified"
    r"|[1-9]\d* (?:\w+ )?(?:fails?|failed|failures? remain)\b|pre-?existing"
    r"|(?:not|n[’']t|never)(?: yet| been)* (?:re-?)?(?:run|tested|verif|fix|pass|work|done|complete|finish))"
    r"|(?:have|has|did|could|does|do)n[’']t(?: yet| been)* (?:re-?)?(?:run|test|verif|fix|pass|work|get|finish)"
)


@define
class Checks:
    """The latest test, lint and build runs of one conversation."""

    _passed: dict[str, bool] = Factory(dict)
    _edited_since: bool = False

    def observe(self, step: Step, path: str = "") -> bool:
        """True if this step is a check, and with it every kind of check has passed."""
        if step.kind == "write" and not step.failed and not _PROSE.search(path):
            self._edited_since |= step.tool in ("write_file", "patch") or bool(path)
        kinds = _kinds(step)
        if kinds:
            hidden_failure = _HIDES_EXIT_CODE.search(step.command) and _REPORTS_FAILURE.search(step.output[-2000:])
            self._passed |= dict.fromkeys(kinds, not (step.failed or hidden_failure))
            self._edited_since = False
        return bool(kinds) and all(self._passed.values())

    def review(self, draft: Draft) -> Decision[Continue] | None:
        if not self._passed or not claims_success(draft.text) or all(map(_PROSE.search, draft.changed_paths)):
            return None
        if failed := [kind for kind, passed in self._passed.items() if not passed]:
            reason, problem = "last_check_failed", f"the last {' and '.join(failed)} run failed"
        elif self._edited_since:
            reason, problem = "check_predates_edits", "files were edited after the last test, lint or build run"
        else:
            return Decision("passed", "checks_current")
        if draft.attempt >= MAX_NUDGES:
            return Decision("passed", "nudge_limit")
        message = f"Your reply reports success, but {problem}. Check again, or say plainly where it stands."
        return Decision("continued", reason, Continue(message), {"attempt": draft.attempt})


def claims_success(reply: str) -> bool:
    return bool(_CLAIM.search(reply)) and not _ADMISSION.search(reply)


def _kinds(step: Step) -> Sequence[str]:
    if step.tool != "terminal" or step.exit_code is None or step.in_background or _NO_REAL_RUN.search(step.command):
        return ()
    return [kind for kind, check in _CHECKS.items() if check.search(step.command)]
