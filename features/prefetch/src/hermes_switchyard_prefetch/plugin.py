"""Binds prefetch to Switchyard's hooks."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping

from hermes_switchyard import AddContext, Check, Decision, Feature, Figure, Inquiry, Kit, OptIn, Turn, hookimpl, only_if

from ._hermes import INTERNALS
from .settings import Settings

feature = Feature(
    summary="Attaches the passage that answers a question about a named file.",
    settings=Settings,
    internals=INTERNALS,
    reasons={
        "found_on_device": "a passage of the named file seemed to answer the question",
        "found_by_jev": "Jev chose the passages",
        "uncertain_or_absent": "no passage was likely to answer",
        "edit_request": "the message asked for a change, and not for a fact",
        "whole_file_request": "the message was about the whole file",
        "passing_mention": "the file was only mentioned",
        "no_project": "Hermes was not working in a project folder on this machine, for the local user",
    },
    opt_ins=[
        OptIn(
            "evidence_finder_enabled",
            "Attach the answering passage when a request names a file in a folder you approve.",
            title="prefetch",
            sends="when unsure, the question and up to 4 passages of the named files",
            needs={"evidence_finder_root": "Folder whose files may be read (an absolute path, or `project`)"},
        )
    ],
)


@hookimpl
@only_if("evidence_finder_enabled")
def decide_turn(kit: Kit[Settings], turn: Turn) -> Decision[AddContext] | Inquiry | None:
    from .decide import decide

    return decide(kit, turn)


@hookimpl
@only_if("evidence_finder_enabled")
def warm_up(kit: Kit[Settings]) -> None:
    from .decide import warm_up

    warm_up(kit)


@hookimpl
@only_if("evidence_finder_enabled")
def prepare(kit: Kit[Settings], progress: Callable[[str], None]) -> None:
    progress("Indexing the prefetch folder")
    warm_up(kit)


@hookimpl
@only_if("evidence_finder_enabled")
def status(kit: Kit[Settings]) -> Iterator[Check]:
    if kit.settings.follows_project:
        yield Check("prefetch folder", True, "the one that Hermes is working in, for the local user only")
    elif root := kit.settings.root():
        yield Check("prefetch folder", True, str(root))
    else:
        fix = "hermes config set plugins.entries.hermes-switchyard.settings.evidence_finder_root <folder>"
        yield Check(
            "prefetch folder", False, "evidence_finder_root must be a folder's absolute path, or `project`", fix
        )


@hookimpl
def report(totals: Mapping[str, float]) -> Iterator[Figure]:
    if passages := totals.get("passages"):
        yield Figure("Passages attached before the model asked", passages)
