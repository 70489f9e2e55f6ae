"""Switchyard's public API: all that a feature needs. Start with `hookspecs.py`."""

from importlib import import_module
from typing import TYPE_CHECKING

from .consent import Hosting
from .contributions import Check, Command, Feature, Figure, OptIn, Tool, ToolError, UsageError, only_if
from .deadline import Deadline
from .decisions import (
    REMOVE,
    AddContext,
    Advise,
    AskUser,
    Block,
    Continue,
    Decision,
    EditRequest,
    Inquiry,
    Replace,
)
from .events import (
    Conversation,
    Draft,
    ModelRequest,
    ModelResponse,
    Review,
    Route,
    ToolCall,
    ToolResult,
    Turn,
    VerificationPassed,
)
from .hookspecs import hookimpl
from .host.hermes import find as find_in_hermes
from .jev.providers import Endpoint
from .jev.questions import (
    MAX_OPTIONS,
    MAX_REQUEST_BYTES,
    Answer,
    Choice,
    ChoiceAnswer,
    Excerpt,
    JevError,
    Noul,
    NoulAnswer,
    Question,
    Reply,
    Score,
    ScoreAnswer,
)
from .kit import Kit
from .messages import text_of
from .outcomes import ToolKind, tool_kind
from .receipts.receipt import Receipt
from .services import Embedder, HostedRanker, Screen
from .settings import setting

if TYPE_CHECKING:
    from .receipts.database import ReceiptsError
    from .receipts.totals import Summary
else:

    def __getattr__(name: str) -> object:
        """Reading receipts needs sqlite3, which starting Hermes does not."""
        if module := {"ReceiptsError": ".receipts.database", "Summary": ".receipts.totals"}.get(name):
            return getattr(import_module(module, __name__), name)
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


__version__ = "0.1.0"

__all__ = [
    "MAX_OPTIONS",
    "MAX_REQUEST_BYTES",
    "REMOVE",
    "AddContext",
    "Advise",
    "Answer",
    "AskUser",
    "Block",
    "Check",
    "Choice",
    "ChoiceAnswer",
    "Command",
    "Continue",
    "Conversation",
    "Deadline",
    "Decision",
    "Draft",
    "EditRequest",
    "Embedder",
    "Endpoint",
    "Excerpt",
    "Feature",
    "Figure",
    "HostedRanker",
    "Hosting",
    "Inquiry",
    "JevError",
    "Kit",
    "ModelRequest",
    "ModelResponse",
    "Noul",
    "NoulAnswer",
    "OptIn",
    "Question",
    "Receipt",
    "ReceiptsError",
    "Replace",
    "Reply",
    "Review",
    "Route",
    "Score",
    "ScoreAnswer",
    "Screen",
    "Summary",
    "Tool",
    "ToolCall",
    "ToolError",
    "ToolKind",
    "ToolResult",
    "Turn",
    "UsageError",
    "VerificationPassed",
    "find_in_hermes",
    "hookimpl",
    "only_if",
    "setting",
    "text_of",
    "tool_kind",
]
