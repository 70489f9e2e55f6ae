"""The completion check: a reply that claims success needs a passing check that is newer than the edits."""

from __future__ import annotations

import posixpath
import threading
from collections.abc import Mapping, Sequence

from attrs import Factory, define

from hermes_switchyard import Continue, Conversation, Decision, Draft
from hermes_switchyard.shell import Step

from . import scripts, verdicts
from .attempts import Attempt
from .claims import Claim, claim_in
from .scopes import Scope
from .verdicts import Verdict

MAX_NUDGES = 2

_MAX_REMEMBERED = 64
_NOT_CODE = (".md", ".rst", ".txt", ".adoc", ".log", ".out")
_COMPILERS = ("go", "cargo", "dotnet", "mvn", "gradle", "swift")  # they build what they test
_COULD_NOT_START = (126, 127)


@define
class _Failure:
    turn_id: str
    has_scope: bool
    """False if the check never started, or the fault may have been another's in the same command."""
    others_passed: bool = False
    """A run of the same kind has passed since, without covering this one."""


@define
class Checks:
    """The test, lint and build runs of one conversation."""

    _latest: dict[str, Verdict] = Factory(dict)
    """By kind of check."""
    _failures: dict[Scope, _Failure] = Factory(dict)
    _last_passed: Scope | None = None
    _in_background: dict[str, Sequence[Step]] = Factory(dict)
    """The steps of each process that runs a check, by its id."""
    _edited_since: bool = False
    _may_have_tested: bool = False
    """Something ran that could have run tests unseen."""
    _lock: threading.Lock = Factory(threading.Lock)
    """Subagents report from threads of their own, even while the reply is reviewed."""

    def observe(self, attempt: Attempt, conversation: Conversation) -> bool:
        """True if a check passed in this attempt, and no failure is left."""
        with self._lock:
            return self._observe(attempt, (conversation.turn or attempt.call.turn).id)

    def _observe(self, attempt: Attempt, turn_id: str) -> bool:
        call = attempt.call
        if call.name == "execute_code":
            self._note_script(attempt, turn_id)
        self._may_have_tested |= attempt.runs_code or attempt.in_background or call.name == "delegate_task"
        if call.name in ("write_file", "patch") and not attempt.failed:
            self._edited_since |= _is_code(str(call.args.get("path", "")))
        judged = attempt.verdicts or self._finished_in_background(attempt)
        for step in attempt.steps or judged:
            if step in judged:
                self._record(step, judged[step], attempt, turn_id, is_alone=len(judged) == 1)
            elif not step.check and step.is_local:
                self._edited_since |= _edits_code(step)
        return "passed" in judged.values() and not self._failures

    def review(self, draft: Draft) -> Decision[Continue] | None:
        claim = claim_in(draft.text) if any(map(_is_code, draft.changed_paths)) else None
        if claim is None:
            return None
        with self._lock:
            gap = self._gap(claim, draft.turn.id)
        if gap is None:
            return Decision("passed", "checks_current") if self._latest else None
        if draft.attempt >= MAX_NUDGES:
            return Decision("passed", "nudge_limit")
        reason, problem = gap
        message = f"Your reply reports success, but {problem}. Check again, or say plainly where it stands."
        return Decision("continued", reason, Continue(message), {"attempt": draft.attempt})

    def _gap(self, claim: Claim, turn_id: str) -> tuple[str, str] | None:
        """The reason code for what the claim lacks, and the words for it."""
        for scope, failure in self._failures.items():
            if not failure.others_passed and (failure.turn_id == turn_id or scope.kind in claim.passing):
                return "last_check_failed", f"the last {scope.kind} run failed"
        for scope in self._failures:
            if scope.kind in claim.passing and not self._is_only_about_what_passed(claim):
                return (
                    "failed_check_not_rerun",
                    f"a {scope.kind} run failed, and what has passed since does not cover it",
                )
        if self._latest and self._edited_since:
            return "check_predates_edits", "files were edited after the last test, lint or build run"
        for kind in sorted(claim.passing):
            if self._latest.get(kind) == "unknown":
                return "check_unconfirmed", f"the last {kind} run showed neither its own exit code nor a summary"
        if claim.passing == {"test"} and "test" not in self._latest and not self._may_have_tested:
            return "no_check_run", "no tests were run after the edits"
        return None

    def _is_only_about_what_passed(self, claim: Claim) -> bool:
        targets = self._last_passed.targets if self._last_passed else ()
        return any(posixpath.basename(target).lower() in claim.about for target in targets)

    def _record(self, check: Step, verdict: Verdict, attempt: Attempt, turn_id: str, *, is_alone: bool) -> None:
        scope = Scope.of(check)
        self._latest[scope.kind] = verdict
        self._edited_since = False
        if verdict == "failed":
            is_to_blame = is_alone or scope.kind == "test"
            self._fail(scope, _Failure(turn_id, has_scope=is_to_blame and _started(check, attempt)))
        elif verdict == "passed":
            self._pass(scope)

    def _note_script(self, attempt: Attempt, turn_id: str) -> None:
        """A script keeps its checks' exit codes and folders to itself, so it gets the benefit of the doubt."""
        for check in scripts.checks_in(str(attempt.call.args.get("code", ""))):
            self._edited_since = False
            if verdicts.sums_up_failure(attempt.output):
                self._fail(Scope.of(check), _Failure(turn_id, has_scope=False))
            elif not attempt.failed:
                self._latest.pop(str(check.check), None)
                self._failures = {scope: why for scope, why in self._failures.items() if scope.kind != check.check}

    def _fail(self, scope: Scope, failure: _Failure) -> None:
        self._failures[scope] = failure
        if len(self._failures) > _MAX_REMEMBERED:
            del self._failures[next(iter(self._failures))]

    def _pass(self, scope: Scope) -> None:
        self._last_passed = scope
        for failed, failure in list(self._failures.items()):
            same_kind = failed.kind == scope.kind
            compiles = scope.kind == "test" and scope.runner in _COMPILERS
            was_built = compiles and (failed.kind, failed.runner) == ("build", scope.runner)
            if scope.covers(failed) or was_built or (same_kind and not failure.has_scope):
                del self._failures[failed]
            elif same_kind or not failure.has_scope:
                failure.others_passed = True

    def _finished_in_background(self, attempt: Attempt) -> Mapping[Step, Verdict]:
        process = str(attempt.call.args.get("session_id") or attempt.result.data.get("session_id"))
        if attempt.in_background and any(step.check for step in attempt.steps):
            if len(self._in_background) < _MAX_REMEMBERED:
                self._in_background[process] = attempt.steps
        elif attempt.exit_code is not None and process in self._in_background:
            return verdicts.of(self._in_background.pop(process), attempt.exit_code, attempt.output)
        return {}


def _started(check: Step, attempt: Attempt) -> bool:
    is_mistyped = check.program == "pytest" and "file or directory not found" in attempt.output
    return attempt.exit_code not in _COULD_NOT_START and not is_mistyped


def _edits_code(step: Step) -> bool:
    written = [file.path for file in step.files if file.use in ("edit", "overwrite")]
    return any(_is_code(path) and not path.startswith(("/tmp/", "/dev/")) for path in written)


def _is_code(path: str) -> bool:
    return not path.lower().endswith(_NOT_CODE)
