"""Automatic skill routing, the skill tools and the catalog checks, bound to Switchyard's hooks."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import TYPE_CHECKING

from hermes_switchyard import (
    AddContext,
    Check,
    Command,
    Decision,
    Feature,
    Figure,
    Inquiry,
    Kit,
    SkillDescriber,
    Tool,
    ToolResult,
    Turn,
    hookimpl,
    only_if,
)

from ._hermes import INTERNALS
from .reasons import REASONS
from .settings import Settings
from .tools import TOOLS

if TYPE_CHECKING:
    from argparse import ArgumentParser, Namespace

feature = Feature(
    summary="Loads the skill that a message needs before the model has to ask for it.",
    settings=Settings,
    sends="4,000 characters of the current message and your skills' names, when the device is unsure",
    line_pattern=r"Skill: loaded .{1,300} · /switchyard why",
    internals=INTERNALS,
    reasons=REASONS,
)


@hookimpl
@only_if("automatic_skill_recommendation")
def decide_turn(kit: Kit[Settings], turn: Turn) -> Decision[AddContext] | Inquiry:
    if not kit.settings.routes:
        return Decision("skipped", "routing_mode_off")
    from .turn import decide

    return decide(kit, turn)


@hookimpl
def services(kit: Kit[Settings]) -> Mapping[type, object]:
    return {SkillDescriber: kit.settings}


@hookimpl
@only_if("automatic_skill_learning")
def after_tool(kit: Kit[Settings], result: ToolResult) -> Decision[None] | None:
    if result.call.name != "skill_view" or not kit.settings.routes:
        return None
    from .learning.teaching import learn_from_opening

    return learn_from_opening(kit, result)


@hookimpl
def slash(kit: Kit[Settings], words: list[str], last_turn: Turn | None, may_change_settings: bool) -> str:
    from .slash import answer

    return answer(kit, words, last_turn, may_change_settings)


@hookimpl
def explain(turn: Turn) -> Iterable[str]:
    from .explanation import evidence

    return evidence(turn)


@hookimpl
def tools() -> Iterable[Tool]:
    return TOOLS


@hookimpl
def warm_up(kit: Kit[Settings]) -> None:
    if kit.settings.routes:
        from .warm_up import get_ready

        get_ready(kit)


@hookimpl
def prepare(kit: Kit[Settings], progress: Callable[[str], None]) -> None:
    if kit.settings.routes:
        from .warm_up import get_ready

        get_ready(kit, progress)


@hookimpl
def commands(kit: Kit[Settings]) -> Iterable[Command]:
    from .commands import commands

    return commands(kit)


@hookimpl
def add_try_options(parser: ArgumentParser) -> None:
    parser.add_argument("--skills", metavar="DIR", help="route among the skills in this folder, not your own")


@hookimpl
def try_out(kit: Kit[Settings], options: Namespace) -> Decision[None] | None:
    from .trial import begin_trial

    return begin_trial(kit, options.skills) if options.message else None


@hookimpl
def status(kit: Kit[Settings]) -> Iterator[Check]:
    from .trial import describe

    yield Check("skills", True, describe(kit))


@hookimpl
def report(totals: Mapping[str, float]) -> Iterator[Figure]:
    yield Figure("Skills loaded ahead of the model", totals.get("skills_loaded", 0))
    yield Figure("Turns given pointers to skills", totals.get("pointer_turns", 0))
