"""Binds the feature to Switchyard's hooks."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import Any

from hermes_switchyard import Check, Decision, Feature, Figure, Kit, Tool, ToolCall, hookimpl

from ._hermes import INTERNALS
from .reasons import REASONS
from .schema import DESCRIPTION, PARAMETERS
from .settings import Settings

feature = Feature(
    summary="Drives a web page or a desktop app towards a goal, one Jev request per step.",
    settings=Settings,
    sends="When the tool is called: the goal, a bounded view of the page or window, and recent steps.",
    internals=INTERNALS,
    needs_jev=True,
    reasons=REASONS,
)


@hookimpl
def tools() -> Iterable[Tool]:
    # Not in the `computer_use` toolset: Hermes would switch that on, as a new plugin's, wherever it was off.
    return [Tool("jev_computer_use", DESCRIPTION, PARAMETERS, _run, _hosted)]


@hookimpl
def status(kit: Kit[Settings]) -> Iterable[Check]:
    from .checks import checks

    return checks(kit.settings) if _hosted(kit) else ()


@hookimpl
def report(totals: Mapping[str, float]) -> Iterable[Figure]:
    labels = {"actions": "Browser and desktop actions without the main model", "verified_runs": "Runs verified"}
    return [Figure(label, totals[amount]) for amount, label in labels.items() if amount in totals]


def _hosted(kit: Kit[Settings]) -> bool:
    return bool(kit.hosting())


def _run(kit: Kit[Settings], call: ToolCall) -> Decision[Mapping[str, Any]]:
    from .tools import run

    return run(kit, call)
