"""Trimming a terminal result, once its original is sure to be kept."""

from __future__ import annotations

import json

from hermes_switchyard import Decision, Replace, ToolResult

from .._hermes import can_call
from ..evidence import StoreError, evidence_id, store_of
from ..settings import REHYDRATE, ContextKit
from .cuts import trim
from .sources import Source, source_of, wanted_whole

MIN_CHARS = 2_000
MAX_CHARS = 16 * 2**20
_MIN_SAVING = 0.15  # less than this is not worth the risk of a round trip to rehydrate


def trim_result(kit: ContextKit, result: ToolResult) -> Decision[Replace] | None:
    log, command, turn = result.data.get("output"), str(result.call.args.get("command")), result.call.turn
    if not isinstance(log, str) or len(log) < MIN_CHARS:
        return None
    if len(log) > MAX_CHARS:
        return Decision("kept", "output_too_large")
    if wanted_whole(command, turn.request, turn.earlier_requests):
        return Decision("kept", "wanted_whole")
    if not can_call(turn, REHYDRATE):
        return Decision("kept", "no_way_back")
    source = source_of(command)
    return Decision("kept", "not_a_log") if source == "data" else _trimmed(kit, result, log, source)


def _trimmed(kit: ContextKit, result: ToolResult, log: str, source: Source) -> Decision[Replace]:
    turn = result.call.turn
    trimmed = trim(log, known_log=source == "log", request=turn.request)
    note = (
        f"{trimmed.lines_cut} of {trimmed.lines} lines were cut. For any of them, call {turn.how_to_call(REHYDRATE)}."
    )
    shown = {**result.data, "output": trimmed.text, "evidence_id": evidence_id(log), "trimmed": note}
    text = json.dumps(shown, ensure_ascii=False)
    if not trimmed.lines_cut or len(text) > len(result.text) * (1 - _MIN_SAVING):
        return Decision("kept", "little_to_cut")
    if not kit.shadow:
        store = store_of(kit)
        try:
            store.hold(turn.history)
            store.reserve(log)
        except StoreError as error:
            return Decision("kept", error.reason)
        kit.background(store.settle)
    detail = {"lines": trimmed.lines, "lines_cut": trimmed.lines_cut}
    amounts = {"trimmed_chars": len(result.text) - len(text)}
    return Decision("trimmed", "routine_lines", Replace(text), detail, amounts)
