"""Parting the user's own words from what a gateway, cron, a skill or an attachment wraps around them."""

from __future__ import annotations

import re
from typing import NamedTuple

from .output_format import without_output_format

_MOST_WRAPPERS = 64
# Where one person types, a leading "[tag]" is theirs.
_NO_SENDER = frozenset({"acp", "api_server", "cli", "cron", "desktop", "subagent", "tui"})


class Unwrapped(NamedTuple):
    request: str
    quoted: str = ""
    has_attachments: bool = False
    invokes_skill: bool = False


def _any_of(*patterns: str) -> re.Pattern[str]:
    return re.compile("|".join(f"(?:{pattern})" for pattern in patterns), re.DOTALL)


_NOTE_END = r".{0,20000}?\](?:\n+|\s*\Z)"
_PLAIN_LINE = r"(?!```)[^\n]*\n"
_FENCED = rf"```\n(?:{_PLAIN_LINE}|```(?!\n\n)[^\n]*\n(?:{_PLAIN_LINE})*+```[^\n]*\n)*+```"  # with fences inside it

# What comes before the user's words

_QUOTE = re.compile(r'\[Replying to(?: your previous message)?: "(.*?)"\](?:\n\n|\s*\Z)', re.DOTALL)
_ATTACHMENT = _any_of(
    r"\[The user (?:sent|attached) an image.{0,20000}?\]\n\[(?:If you need a closer|You can examine|Examine it)"
    + _NOTE_END,
    r"\[(?:The user (?:sent|attached) |User (?:sent|attached) |voice message could not )" + _NOTE_END,
    r"\[Image attachment\]",
)
_NOTE = _any_of(
    r"\[IMPORTANT: You are running as a scheduled cron job.{0,4000}?\](?:\n\n|\s*\Z)",
    r"\[(?:System note:|System:|Note: model was just switched|USER INITIATED SKILLS RELOAD:)" + _NOTE_END,
    r"\[(?:Triggering message id:|The user reacted |Voice channel now:|Slack app context:)" + _NOTE_END,
    r"\[IMPORTANT: The following skill\(s\) were listed" + _NOTE_END,
    r"The user has provided the following instruction alongside the skill invocation: ",
    r"\[(?:Voice input —|Delivered from )[^\]\n]{0,200}\] ",
    r"\[\w{3} \d{4}-\d\d-\d\d \d\d:\d\d:\d\d[^\]\n]{0,12}\] ",
    r"\[Continuing toward your standing goal\]\nGoal: ",
    r"\(The user sent a message with no text content\)",
    # What others said in the channel or thread.
    r"\[Thread context — .*?\[End of thread context\]\n+(?:\[New message\]\n)?",
    r"\[Observed \w+ group context.*?\n\n\[Current addressed message[^\n]*\n",
    r"\[[^\n]*\n.*?\n\n\[New message\]\n",
    # What cron has collected for the job.
    r"## (?:Script Output|Script Error|Output from job '\w+'|Your previous run's output)\n[^\n]*\n\n"
    rf"(?:{_FENCED}|```\n.*?\n```)(?:\n\n|\s*\Z)",
    r"## Job notepad \(persistent across runs\)\n.*?\n\n.*?\n\n",
    # Workflow engines put skills' text before a step's prompt.
    r"<skills>\n.*?\n</skills>\n\n",
    r"<workspace_instructions>\n.*?\n</workspace_instructions>\n\n",
)
_LOG_LEVEL = r"(?:TRACE|DEBUG|INFO|WARN|WARNING|ERROR|FATAL)\]"
_SENDER = re.compile(rf"\[(?!{_LOG_LEVEL}|[\d\s,.:-]*\])[^\n]{{1,120}}?\](?: |\Z)|\[[^\n]{{1,120}}\|\w+\]\n")

# What holds them, or stands in their place

_SKILL = "[IMPORTANT: The user has invoked the "
_SKILL_REQUEST = re.compile(r"instruction alongside the skill invocation: |\nUser instruction: ")
_SKILL_TRAILER = re.compile(r"\n\n\[(?:Runtime note:|Loaded as part of the )")
_CHANNELS_SKILL = re.compile(r'\[IMPORTANT: The "[^"\n]+" skill is auto-loaded')
_INLINED_FILE = re.compile(r"\[Content of [^\n]+\]:\n")
_NOTIFICATION = re.compile(
    r"\[(?:INTERNAL NOTIFICATION|IMPORTANT: (?:\d+ )?[Bb]ackground |IMPORTANT: MCP servers|IMPORTANT: Watch"
    r"|Background process |ASYNC DELEGATION|Session was just handed off|The user shared a location)"
)
_TRANSCRIPT = re.compile(r'"([^"]*)"(?:\n\n\[[^\n]{1,120}\])?')

# What comes after them

_TRAILING_ATTACHMENT = re.compile(
    r"(?:\A|\n)(?:--- (?:Attached Context|Context Warnings) ---\n|\[Image attached(?: at)?: "
    r"|\[Attached (?:file|image): |\[(?:Replied-to )?\w+ '[^\n]{1,300}' saved at: )"
)
_TRAILING_NOTE = re.compile(r"\n\[Slack (?:Block Kit payload for this message|attachment notice)\]\n")


def unwrap(message: str, platform: str = "") -> Unwrapped:
    """Wrappers nest in an order that differs between surfaces and releases, so each is peeled as it is met."""
    in_chat = platform not in _NO_SENDER
    found = _peel(Unwrapped(message))
    if in_chat and not _TRAILING_ATTACHMENT.match(found.request) and (sender := _SENDER.match(found.request)):
        found = _peel(found._replace(request=found.request[sender.end() :]))
    text, *attached = _TRAILING_ATTACHMENT.split(found.request, 1)
    text = _TRAILING_NOTE.split(text, 1)[0].strip()
    if in_chat and (spoken := _TRANSCRIPT.fullmatch(text)):
        text = spoken[1]
    request = without_output_format(text).rstrip()
    return found._replace(request=request, has_attachments=found.has_attachments or bool(attached))


def _peel(found: Unwrapped) -> Unwrapped:
    text, quoted, has_attachments, invokes_skill = found
    for _ in range(_MOST_WRAPPERS):
        text = text.lstrip("\n")
        if quote := _QUOTE.match(text):
            text, quoted = text[quote.end() :], quoted or quote[1]
        elif attachment := _ATTACHMENT.match(text):
            text, has_attachments = text[attachment.end() :], True
        elif text.startswith(_SKILL):
            text, invokes_skill = _beside_skill(text), True
        elif _CHANNELS_SKILL.match(text):
            text, invokes_skill = _after_document(text), True
        elif _INLINED_FILE.match(text):
            text, has_attachments = _after_document(text), True
        elif _NOTIFICATION.match(text):
            text = ""
        elif note := _NOTE.match(text):
            text = text[note.end() :]
        else:
            break
    return Unwrapped(text, quoted, has_attachments, invokes_skill)


def _beside_skill(message: str) -> str:
    _, *requests = _SKILL_REQUEST.split(message)
    return _SKILL_TRAILER.split(requests[-1])[0] if requests else ""


def _after_document(message: str) -> str:
    """Nothing marks where the document ends, so only a last line that stands alone is taken for the user's."""
    _, gap, last = message.rpartition("\n\n")
    return last if gap and "\n" not in last else ""
