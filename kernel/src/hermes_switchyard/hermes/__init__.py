"""What the kernel asks of Hermes. `internals.py` lists all that is not part of its plugin API."""

from .agent import calling_agent, delivers_context, streamer, tool_names
from .audience import interactive_cli, is_attended, is_housekeeping, prompt_would_stall, session_of
from .internals import INTERNALS
from .model_calls import own_tool_name, parent_session, prices, resender, with_own_betas
from .plugins import dispatch, quiet_check, run_first, run_last
from .process import never_chats, will_chat
from .profile import config, home, known_secrets, scrubber, secret
from .sender import gateway_session, is_gateway, may_change_settings, note_sender

__all__ = [
    "INTERNALS",
    "calling_agent",
    "config",
    "delivers_context",
    "dispatch",
    "gateway_session",
    "home",
    "interactive_cli",
    "is_attended",
    "is_gateway",
    "is_housekeeping",
    "known_secrets",
    "may_change_settings",
    "never_chats",
    "note_sender",
    "own_tool_name",
    "parent_session",
    "prices",
    "prompt_would_stall",
    "quiet_check",
    "resender",
    "run_first",
    "run_last",
    "scrubber",
    "secret",
    "session_of",
    "streamer",
    "tool_names",
    "will_chat",
    "with_own_betas",
]
