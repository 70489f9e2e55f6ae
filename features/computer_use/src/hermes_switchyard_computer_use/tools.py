"""`jev_computer_use`: read the task, open its surface, run the loop, write the receipt."""

from __future__ import annotations

from collections import deque
from collections.abc import Mapping
from contextlib import closing
from functools import partial
from typing import Any

from attrs import define, field

from hermes_switchyard import Decision, JevError, Kit, ToolCall, ToolError

from . import _hermes, receipt
from .browser.destinations import Destinations
from .clock import Clock
from .desktop import open_window
from .errors import RunError
from .hosted import Jev
from .journal import Journal
from .loop import Completion, Loop
from .masking import Masker
from .plans import PlanCache
from .settings import Settings
from .task import Task, read_task, unsupported
from .view import Surface

_DEADLINE_SECONDS = 120


def run(kit: Kit[Settings], call: ToolCall) -> Decision[Mapping[str, Any]]:
    task = read_task(call.args, kit.settings.computer_max_steps)
    if call.args.get("public_or_sanitized_data_ack") is False:
        raise JevError("ack_required")
    if not (hosting := kit.hosting(call.turn)):
        raise JevError(hosting.reason)
    if codes := unsupported(task):
        return receipt.refusal(codes)
    clock = Clock(call.args.get("deadline_seconds", _DEADLINE_SECONDS), _hermes.interrupted)
    return _Run(kit, call, task, clock, Masker(task.values, kit.redact)).to_the_end()


@define
class _Run:
    kit: Kit[Settings]
    call: ToolCall
    task: Task
    clock: Clock
    mask: Masker
    journal: Journal = field(factory=Journal)
    surface: Surface | None = None

    def to_the_end(self) -> Decision[Mapping[str, Any]]:
        end: Completion | RunError
        try:
            end = self._in_browser() if self.task.start_url else self._on_desktop()
        except RunError as error:
            end = error
        except Exception as error:
            if not self.journal.actions:
                raise
            end = RunError("unexpected", type(error).__name__)  # the caller must still learn what was done
        facts = self.surface.facts() if self.surface else {}
        return receipt.of_run(self.task, end, self.journal, facts, self.mask, self.kit.redact)

    def _in_browser(self) -> Completion:
        from .browser.pool import pool_for
        from .browser.surface import CRASHES, BrowserSurface

        settings = self.kit.settings
        try:
            destinations = Destinations.allowing(settings.browser_allowed_hosts)
        except ValueError as error:
            raise ToolError("invalid_setting", f"browser_allowed_hosts: {error}") from None

        def attempt() -> Completion:
            self.surface = browser = BrowserSurface(pool_for(settings.browser_executable), destinations, self.clock)
            with closing(browser):
                browser.open(self.task.start_url)
                return self._with_plan(browser) if settings.browser_plan_cache else self._loop(browser).run()

        try:
            return attempt()
        except RunError as error:
            # Starting over is safe only while nothing has been done.
            if error.reason not in CRASHES or self.journal.actions:
                raise
            return attempt()

    def _with_plan(self, surface: Surface) -> Completion:
        plans, loop = self.kit.shared(PlanCache), self._loop(surface)
        loop.plan = deque(plans.get(self.task))
        verified = False
        try:
            completion = loop.run()
            verified = completion.verified
        finally:
            if not (verified and completion.source == "plan_cache"):  # a replay does not renew its own plan
                plans.keep(self.task, self.journal.plan if verified else ())
        return completion

    def _on_desktop(self) -> Completion:
        if not _hermes.desktop_allowed(self.kit.host_config, self.call.turn.platform):
            hint = "The user can switch on Hermes's computer_use toolset with `hermes tools`."
            raise RunError("capture", "desktop_toolset_off", "blocked", hint=hint)
        # Hermes remembers the user's approvals by session.
        dispatch = partial(self.kit.dispatch, session_id=self.call.turn.conversation.id)
        with open_window(self.task.app, self.task.values, dispatch, self.clock) as window:
            self.surface = window
            return self._loop(window).run()

    def _loop(self, surface: Surface) -> Loop:
        jev = Jev(self.kit, self.call.turn, self.clock, self.journal)
        return Loop(self.task, surface, jev, self.clock, self.journal, self.mask)
