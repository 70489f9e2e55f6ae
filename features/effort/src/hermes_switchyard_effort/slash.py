"""`/switchyard effort …`"""

from __future__ import annotations

from hermes_switchyard import Conversation, Kit, UsageError

from .settings import Settings
from .state import ConversationState, Memory, mode_of, profile_memory

_USAGE = "Usage: /switchyard effort status | summary | pin | auto | receipt auto|always|off"
_NOT_ALLOWED = "That would change every chat, so only those who may change settings here can do it."
_COUNTED = ("lowered", "kept", "raised", "not_adapted")


def answer(kit: Kit[Settings], words: list[str], conversation: Conversation | None, may_change_settings: bool) -> str:
    memory = conversation.state(ConversationState) if conversation else profile_memory(kit)
    scope = "this conversation" if conversation else "every chat of this profile, until Hermes restarts"
    match [word.lower() for word in words]:
        case [] | ["status"]:
            return "\n".join([*_status(kit, memory, conversation), _summary(kit, conversation)])
        case ["summary"]:
            return _summary(kit, conversation)
        case ["receipt", _] if not may_change_settings:
            raise UsageError(_NOT_ALLOWED)
        case ["pin" | "auto"] if not (conversation or may_change_settings):
            raise UsageError(_NOT_ALLOWED)
        case ["pin"]:
            memory.mode = "pinned"
            return f"Effort is pinned to your /reasoning level for {scope}."
        case ["auto"]:
            memory.mode = "auto"
            return f"Effort is on auto for {scope}: easy turns may go below your /reasoning level."
        case ["receipt"]:
            return f"Receipt line: {kit.settings.adaptive_reasoning_effort_receipt_mode}."
        case ["receipt", "auto" | "always" | "off" as mode]:
            kit.save_setting("adaptive_reasoning_effort_receipt_mode", mode)
            return f"Receipt line: {mode}. Saved."
    raise UsageError(_USAGE)


def _status(kit: Kit[Settings], memory: Memory, conversation: Conversation | None) -> list[str]:
    settings = kit.settings
    mode = mode_of(kit, conversation) if settings.adaptive_reasoning_effort else "off"
    cap = getattr(memory.dial, "cap", "not seen yet")
    return [
        f"Effort: {mode}{' (shadow)' if kit.shadow else ''} · cap: {cap}"
        f" · receipt line: {settings.adaptive_reasoning_effort_receipt_mode}",
        "Latest decisions:" if memory.recent else "No decisions yet.",
        *(f"  {decision}" for decision in tuple(memory.recent)),
    ]


def _summary(kit: Kit[Settings], conversation: Conversation | None) -> str:
    receipts = kit.summary(session_id=conversation.id if conversation else None).where(feature=kit.name)
    outcomes, by_jev, amounts = receipts.counts("outcome"), receipts.where(tier="jev"), receipts.total.amounts
    outcomes["lowered"] = max(outcomes.get("lowered", 0) - outcomes.get("reverted", 0), 0)
    counts = (f"{outcomes.get(outcome, 0)} {outcome.replace('_', ' ')}" for outcome in _COUNTED)
    judged = receipts.where(event="decide_turn", tier="device").count
    lines = [f"Turns: {', '.join(counts)}.", f"Judged: {judged} on the device, {by_jev.count} by Jev."]
    if by_jev.count:
        lines.append(f"Jev: median {by_jev.total.latency_ms(50):.0f} ms, p95 {by_jev.total.latency_ms(95):.0f} ms.")
    if "saved_output_tokens" in amounts:
        lines.append(
            f"Estimated: {amounts['saved_output_tokens']:,.0f} output tokens saved,"
            f" {amounts['cache_missed_tokens']:,.0f} cached tokens missed."
        )
    return "\n".join(lines)
