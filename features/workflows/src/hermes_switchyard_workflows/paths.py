"""Following the routes: which steps have run by the time that another does."""

from __future__ import annotations

from collections import defaultdict, deque

from .workflow import END, Workflow


class Paths:
    """Sets of steps are bit masks, which keeps a file of thousands of steps quick."""

    def __init__(self, workflow: Workflow) -> None:
        self._bits = {name: 1 << number for number, name in enumerate(workflow.steps)}
        self._may = {workflow.entry_point: 0}
        self._must = {workflow.entry_point: 0}
        self._previous: defaultdict[str, set[str | None]] = defaultdict(set, {workflow.entry_point: {None}})
        pending = deque([workflow.entry_point])
        while pending:
            name = pending.popleft()
            may, must = self._may[name] | self._bits[name], self._must[name] | self._bits[name]
            for following in workflow.steps[name].successors:
                self._previous[following].add(name)
                before = (self._may.get(following), self._must.get(following))
                self._may[following] = may | self._may.get(following, 0)
                self._must[following] = must & self._must.get(following, must)
                if following != END and before != (self._may[following], self._must[following]):
                    pending.append(following)

    def reaches(self, name: str) -> bool:
        return name in self._may

    def before(self, name: str, other: str, *, directly: bool = False) -> tuple[bool, bool]:
        """Whether `other` may have run when the step `name` starts, and whether it must have."""
        if directly:
            return other in self._previous[name], self._previous[name] == {other}
        return bool(self._may[name] & self._bits[other]), bool(self._must[name] & self._bits[other])
