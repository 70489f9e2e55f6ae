"""All that this feature takes from Hermes: its threat patterns, its compressor, and what an agent knows."""

from __future__ import annotations

import inspect
import logging
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from typing import Any

from hermes_switchyard import Internals, Turn

from .settings import ENGINE

log = logging.getLogger(__name__)

Messages = list[dict[str, Any]]
Compact = Callable[[str, Messages, float, str, str], Messages | None]
"""From a session id, its messages, their size over the threshold, a focus and the model: new messages, or `None`."""

INTERNALS = Internals()
_THREATS = INTERNALS.add(
    "tools.threat_patterns:scan_for_threats", "screening with Hermes's patterns", "only our own patterns apply"
)
_COMPRESSOR = INTERNALS.add(
    "agent.context_compressor:ContextCompressor", "building the `jev` context engine", "the engine is not offered"
)
_DEFERRED_TOOLS = INTERNALS.add(
    "agent.tool_executor:_tool_search_scoped_names",
    "knowing which deferred tools an agent may call",
    "nothing is set aside or trimmed where Hermes defers our tools",
)
_FORGET_READS = INTERNALS.add(
    "tools.file_tools_read_tracking, tools.file_tools:reset_file_dedup",
    "letting a file that was set aside be read again",
    "only rehydration brings it back",
)
_TASK = INTERNALS.add(
    "agent.turn_context:_current_task_id",
    "doing so for one conversation",
    "every conversation's next repeated read is answered in full",
    attribute=True,
)
_SESSIONS = INTERNALS.add(
    "agent.agent_init:_session_db",
    "rehydrating from a conversation that Hermes has compacted",
    "what the summary replaced cannot be rehydrated",
    attribute=True,
)

_MOST_ANCESTORS = 20
_SCANNED_CHARS = 30_000  # some of its patterns take seconds on a megabyte built to slow them
# Hermes's `compression` settings reach only its own compressor, so the engine takes them over.
_COMPRESSION_SETTINGS: Mapping[str, tuple[str, Callable[[Any], object]]] = {
    "threshold": ("threshold_percent", float),
    "target_ratio": ("summary_target_ratio", float),
    "protect_first_n": ("protect_first_n", int),
    "protect_last_n": ("protect_last_n", int),
    "abort_on_summary_failure": ("abort_on_summary_failure", lambda value: str(value).lower() in ("true", "1", "yes")),
    "threshold_tokens": ("threshold_tokens_cap", int),
    "tail_mode": ("tail_mode", lambda value: str(value).strip().lower()),
    "min_tail_user_messages": ("min_tail_user_messages", lambda value: max(int(value), 1)),
    "proactive_prune_tokens": ("proactive_prune_tokens", lambda value: max(int(value), 0)),
    "proactive_prune_min_result_chars": ("proactive_prune_min_result_chars", int),
    "proactive_prune_min_reclaim_tokens": ("proactive_prune_min_reclaim_tokens", int),
}


def threats(text: str) -> set[str]:
    """The names of Hermes's threat patterns that match; none if this Hermes has no such patterns."""
    scan = _THREATS.find()
    return set(scan(text[:_SCANNED_CHARS], "context")) if scan else set()


def can_call(turn: Turn, tool: str) -> bool:
    """False if the agent is known to lack the tool, as one that was given only some toolsets does."""
    if turn.agent is None or tool in turn.tools:
        return True
    deferred = _DEFERRED_TOOLS.find() if "tool_call" in turn.tools else None
    return deferred is not None and tool in deferred(turn.agent)


def forget_reads(turn: Turn) -> None:
    """Hermes answers a repeated read by pointing at the first, unless it is told that this is out of view."""
    if forget := _FORGET_READS.loaded():
        forget(_TASK.of(turn.agent))


def archived_messages(turn: Turn) -> Iterator[Messages]:
    """All that Hermes has saved of the conversation, and of each one that it continues."""
    sessions, session_id = _SESSIONS.of(turn.agent), turn.conversation.id
    for _ in range(_MOST_ANCESTORS):
        if not (sessions and session_id):
            return
        yield sessions.get_messages(session_id, include_inactive=True)
        session_id = (sessions.get_session(session_id) or {}).get("parent_session_id") or ""


def context_engine(config: Mapping[str, Any], compact: Compact) -> object | None:
    """Hermes's compressor, with its thresholds and cooldowns, but trying `compact` first."""
    compressor = _COMPRESSOR.find()
    if compressor is None:
        return None

    class JevEngine(compressor):  # type: ignore[misc, valid-type]
        name = ENGINE

        def compress(
            self, messages: Messages, current_tokens: int | None = None, focus_topic: str | None = None, **options: Any
        ) -> Messages:
            fullness = (current_tokens or self.last_prompt_tokens) / max(self.threshold_tokens, 1)
            session_id = getattr(self, "_session_id", "")
            if compacted := compact(session_id, messages, fullness, focus_topic or "", self.model):
                return self._accept(compacted)
            options |= {"current_tokens": current_tokens, "focus_topic": focus_topic}
            try:
                return list(super().compress(messages, **_accepted(super().compress, options)))
            except Exception as error:
                log.warning("Hermes's compressor raised %s; the messages stay as they are", type(error).__name__)
                return messages

        def _accept(self, compacted: Messages) -> Messages:
            self.compression_count += 1
            self._last_compression_made_progress = True
            self._last_compress_aborted = self._last_summary_fallback_used = False
            self._last_summary_error = None
            # Hermes would not save a message with this mark into the compacted session.
            return [{key: value for key, value in message.items() if key != "_db_persisted"} for message in compacted]

    # Hermes gives each agent a copy and tells it the real model. A stated length spares a lookup until then.
    options = {"model": "", "config_context_length": 128_000, "quiet_mode": True, **_compression_options(config)}
    return JevEngine(**_accepted(compressor, options))


def _compression_options(config: Mapping[str, Any]) -> dict[str, object]:
    chosen, model = config.get("compression") or {}, config.get("model")
    options: dict[str, object] = {"max_tokens": model.get("max_tokens") if isinstance(model, dict) else None}
    for key, (name, read) in _COMPRESSION_SETTINGS.items():
        with suppress(KeyError, TypeError, ValueError):  # Hermes too takes its default for what it cannot read
            options[name] = read(chosen[key])
    return options


def _accepted(function: Callable[..., object], options: Mapping[str, object]) -> dict[str, object]:
    known = inspect.signature(function).parameters
    return {name: value for name, value in options.items() if name in known}
