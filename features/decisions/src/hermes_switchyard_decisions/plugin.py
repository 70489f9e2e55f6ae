"""Binds the decision tools to Switchyard's hooks."""

from __future__ import annotations

from pathlib import Path
from typing import Any

from hermes_switchyard import Feature, Kit, Tool, hookimpl

from ._hermes import INTERNALS
from .settings import Settings
from .tools import TOOLS, load_all

feature = Feature(
    summary="Tools that let the agent hand a choice, a ranking or a check to Jev",
    settings=Settings,
    sends="What the agent passes to a decision tool; titles and snippets of the past sessions that it re-ranks",
    internals=INTERNALS,
)


@hookimpl
def tools() -> list[Tool]:
    return TOOLS


@hookimpl
def extend_hermes(ctx: Any) -> None:
    skill = Path(__file__).parent / "data" / "SKILL.md"
    ctx.register_skill("decisions", skill, "When and how to use Switchyard's jev_* tools")


@hookimpl
def warm_up(kit: Kit[Settings]) -> None:
    if kit.hosting():
        load_all()
