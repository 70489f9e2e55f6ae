"""Switchyard's public API: all that a feature needs. Start with `hookspecs.py`."""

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
from .services import Embedder, HostedRanker, Screen
from .settings import setting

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
    "Replace",
    "Reply",
    "Review",
    "Route",
    "Score",
    "ScoreAnswer",
    "Screen",
    "Tool",
    "ToolCall",
    "ToolError",
    "ToolKind",
    "ToolResult",
    "Turn",
    "UsageError",
    "VerificationPassed",
    "hookimpl",
    "only_if",
    "setting",
    "text_of",
    "tool_kind",
]
