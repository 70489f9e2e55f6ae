"""Says what a command or tool call would do, from its text alone. Nothing here runs it or opens a file it names."""

from .calls import call_text, classify_call, classify_command
from .own_rules import own_rules

__all__ = ["call_text", "classify_call", "classify_command", "own_rules"]
