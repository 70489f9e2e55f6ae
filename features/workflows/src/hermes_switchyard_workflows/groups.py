"""Parallel and for-each groups: branches side by side, on a bounded pool."""

from __future__ import annotations

import contextvars
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, as_completed
from typing import Any

from attrs import Factory, define, frozen

from . import scopes
from .agent_runs import OutOfTimeError, RunError
from .templates import Scope
from .workflow import ForEach, Group, Parallel, Task

MAX_ITEMS = 1_000


@frozen
class Branch:
    key: str
    label: str
    task: Task
    about: Mapping[str, Any]
    """What its entry in `errors` says of it."""
    variables: Scope = Factory(dict)


@define
class Branches:
    """One run of a group. What had finished is kept, however it ends."""

    _group: Group
    all: Sequence[Branch]
    _futures: dict[Future[Any], Branch] = Factory(dict)

    @classmethod
    def of(cls, group: Group, scope: Scope) -> Branches:
        if isinstance(group, ForEach):
            return cls(group, _items(group, scope))
        return cls(group, [Branch(t.name, f"{group.name}/{t.name}", t, {"agent": t.name}) for t in group.tasks])

    def run(self, run_branch: Callable[[Branch], Any], stop: Callable[[], None]) -> None:
        pool = ThreadPoolExecutor(self._group.max_concurrent, "switchyard-branch")
        try:
            for branch in self.all:
                self._futures[pool.submit(contextvars.copy_context().run, run_branch, branch)] = branch
            for future in as_completed(self._futures):
                if (error := future.exception()) and self._ends_the_group(error):
                    raise self._blaming([future])
        except BaseException:
            pool.shutdown(wait=False, cancel_futures=True)
            stop()
            raise
        finally:
            pool.shutdown()
        failed = [future for future in self._futures if future.exception()]
        if failed and (self._group.failure_mode == "all_or_nothing" or len(failed) == len(self.all)):
            raise self._blaming(failed)

    def result(self) -> Mapping[str, Any]:
        outputs, errors = {}, {}
        for future, branch in self._futures.items():
            error = future.exception() if future.done() and not future.cancelled() else RunError("stopped", "")
            if error is None:
                outputs[branch.key] = future.result()
            elif isinstance(error, RunError) and error.code != "stopped":
                errors[branch.key] = {"error": error.code, "message": str(error), **branch.about}
        by_key = isinstance(self._group, Parallel) or (isinstance(self._group, ForEach) and self._group.key_by)
        return {"outputs": outputs if by_key else list(outputs.values()), "errors": errors, "count": len(self.all)}

    def _ends_the_group(self, error: BaseException) -> bool:
        own = isinstance(error, RunError) and not isinstance(error, OutOfTimeError)
        return not own or self._group.failure_mode == "fail_fast"

    def _blaming(self, failed: Sequence[Future[Any]]) -> BaseException:
        first = failed[0].exception()
        if not isinstance(first, RunError):
            return first or RunError("hermes_failed", "a branch failed")
        others = f" (and {len(failed) - 1} more: see `errors`)" if len(failed) > 1 else ""
        return RunError(first.code, f"`{self._futures[failed[0]].label}`: {first}{others}", first.model)


def _items(group: ForEach, scope: Scope) -> list[Branch]:
    items, source = scopes.at(scope, group.source.path), ".".join(group.source.path)
    if not isinstance(items, list):
        fault = "is not there" if items is scopes.MISSING else "is not a list"
        hint = "; declare the input with `type: array`" if group.source.path[0] == "workflow" else ""
        raise RunError("invalid_source", f"`{source}` {fault}{hint}")
    if len(items) > MAX_ITEMS:
        raise RunError("invalid_source", f"`{source}` has {len(items):,} items, and at most {MAX_ITEMS:,} can run")
    branches: dict[str, Branch] = {}
    for index, item in enumerate(items):
        key = _key(group, item, index)
        if key in branches:
            raise RunError("invalid_source", f"two items of `{source}` have the key `{key}`, so one would be lost")
        variables = {group.variable: item, "_index": index} | ({"_key": key} if group.key_by else {})
        about = {"index": index, "item": item, "key": key}
        branches[key] = Branch(key, f"{group.name}[{key}]", group.task, about, variables)
    return list(branches.values())


def _key(group: ForEach, item: Any, index: int) -> str:
    """`key_by` may start with the loop's variable, or with a field of the item."""
    found = (scopes.at(holder, group.key_by) for holder in (item, {group.variable: item}) if group.key_by)
    return str(next((key for key in found if key not in (scopes.MISSING, None)), index))
