"""A session's model calls, rebuilt from the sizes and times of its messages. No text leaves SQLite."""

from __future__ import annotations

import sqlite3
from collections import defaultdict
from collections.abc import Iterator, Sequence

from attrs import Factory, define

from hermes_switchyard.prompt import CHARS_PER_TOKEN, FIVE_MINUTES, ONE_HOUR

from ..state import COMPACTION_SUMMARY

RESULTS = "results:"
_MESSAGES = f"""
    SELECT role, tool_name, CAST(timestamp AS REAL),
        coalesce(length(CASE role WHEN 'user' THEN coalesce(api_content, content) ELSE content END), 0),
        coalesce(length(tool_calls), 0), coalesce(length(reasoning), 0),
        CASE role WHEN 'tool' THEN 0 ELSE content GLOB '{COMPACTION_SUMMARY.replace("[", "[[]")}*' END
    FROM messages WHERE session_id = ? AND role IN ('user', 'assistant', 'tool') ORDER BY id
"""
_INLINE_PROMPT = "SELECT system_prompt AS prompt FROM sessions WHERE id = ?"
_SHARED_PROMPT = """
    SELECT coalesce(prompt, system_prompt) AS prompt
    FROM sessions LEFT JOIN system_prompts ON hash = system_prompt_hash WHERE id = ?
"""
_PROMPT_SIZES = """
    SELECT coalesce(length(prompt), 0), coalesce(instr(prompt, '<available_skills>'), 0),
        coalesce(instr(prompt, '</available_skills>'), 0) FROM ({})
"""

_Message = tuple[str, str | None, float, int, int, int, bool]


@define
class Restart:
    """Calls that could not find their history in the cache, for one reason."""

    calls: int = 0
    history: float = 0.0


@define
class Outline:
    """Sizes are in tokens, at four characters each."""

    system: float
    """Without the skill index."""
    skills: float
    calls: int = 0
    sent: defaultdict[str, float] = Factory(lambda: defaultdict(float))
    """By part, the history summed over every call that carried it."""
    new: defaultdict[str, float] = Factory(lambda: defaultdict(float))
    """By part, the history counted once."""
    written: defaultdict[str, float] = Factory(lambda: defaultdict(float))
    """By part, the model's output."""
    pauses: Restart = Factory(Restart)
    """After five minutes to an hour."""
    breaks: Restart = Factory(Restart)
    """After longer."""
    compactions: Restart = Factory(Restart)


class Outliner:
    def __init__(self, database: sqlite3.Connection) -> None:
        self._cursor = database.cursor()
        self._cursor.row_factory = None
        shared = self._cursor.execute("SELECT 1 FROM sqlite_master WHERE name = 'system_prompts'").fetchone()
        self._prompt_sizes = _PROMPT_SIZES.format(_SHARED_PROMPT if shared else _INLINE_PROMPT)

    def outline(self, session_id: str, calls: int) -> Outline:
        chars, start, end = self._cursor.execute(self._prompt_sizes, (session_id,)).fetchone()
        skills = max(end - start, 0) if start else 0
        outline = Outline((chars - skills) / CHARS_PER_TOKEN, skills / CHARS_PER_TOKEN)
        stretches = list(_stretches(self._cursor.execute(_MESSAGES, (session_id,)).fetchall()))
        replies = [sum(message[0] == "assistant" for message in stretch) for stretch in stretches]
        # A compaction or a branch starts with copies of replies, which were not calls again.
        copies = max(sum(replies) - calls, 0) // max(len(stretches) - 1, 1) if calls else 0
        for number, (stretch, count) in enumerate(zip(stretches, replies, strict=True)):
            copied = min(copies, count) if number or len(stretches) == 1 else 0
            _add(outline, stretch, copied, count - copied, compacted=number > 0)
        return outline


def _stretches(messages: Sequence[_Message]) -> Iterator[Sequence[_Message]]:
    """Each summary starts the history again."""
    start = 0
    for index, message in enumerate(messages):
        if message[6] and index:
            yield messages[start:index]
            start = index
    yield messages[start:]


def _add(outline: Outline, messages: Sequence[_Message], copied: int, calls: int, *, compacted: bool) -> None:
    sent, new, written = outline.sent, outline.new, outline.written
    to_come, history = calls, 0.0
    answered_at = asked_at = 0.0
    for role, tool, at, chars, argument_chars, thinking_chars, _ in messages:
        tokens = chars / CHARS_PER_TOKEN
        if role != "assistant":
            part, asked_at = "user_messages" if role == "user" else f"{RESULTS}{tool or 'unknown'}", at
        else:
            part, arguments = "replies", argument_chars / CHARS_PER_TOKEN
            if copied:
                copied -= 1
            else:
                if to_come == calls and compacted:
                    _restart(outline.compactions, 0)
                elif to_come < calls and asked_at - answered_at > FIVE_MINUTES:
                    _restart(outline.breaks if asked_at - answered_at > ONE_HOUR else outline.pauses, history)
                to_come, answered_at = to_come - 1, at
                written["replies"] += tokens
                written["arguments"] += arguments
                written["thinking"] += thinking_chars / CHARS_PER_TOKEN
            if to_come:
                sent["arguments"] += arguments * to_come
                new["arguments"] += arguments
                history += arguments
        if not to_come:
            break
        sent[part] += tokens * to_come
        new[part] += tokens
        history += tokens
    outline.calls += calls


def _restart(restart: Restart, history: float) -> None:
    restart.calls += 1
    restart.history += history
