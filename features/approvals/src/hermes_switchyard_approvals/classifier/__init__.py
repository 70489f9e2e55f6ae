"""Says what a command or tool call would do, from its text and a look at the files that it names. It is never run."""

from .calls import call_text, classify_call, classify_command, classify_input
from .own_rules import own_rules

__all__ = ["call_text", "classify_call", "classify_command", "classify_input", "own_rules"]
