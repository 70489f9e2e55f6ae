"""Switchyard's public API: all that a feature needs. Start with `hookspecs.py`."""

from .contract.background import after_fork, native_call
from .contract.clock import now
from .contract.contributions import Check, Command, Feature, Figure, OptIn, Tool, ToolError, UsageError, only_if
from .contract.deadline import Deadline
from .contract.decisions import (
    AddContext,
    Advise,
    AskUser,
    Block,
    Continue,
    Decision,
    Hold,
    Inquiry,
    Replace,
)
from .contract.endpoint import Endpoint, Hosting
from .contract.events import (
    Conversation,
    Draft,
    ModelRequest,
    ModelResponse,
    Review,
    ToolCall,
    ToolResult,
    Turn,
    VerificationPassed,
)
from .contract.internals import Internal, Internals
from .contract.internals import find as find_in_hermes
from .contract.kit import Kit
from .contract.questions import (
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
from .contract.receipt import Receipt, ReceiptsError
from .contract.savings import Savings
from .contract.services import (
    Embedder,
    HostedRanker,
    MultilingualEmbedder,
    Screen,
    SkillDescriber,
    embedder_for,
    embedders,
)
from .contract.settings import PLUGIN_ID, SETTINGS_PATH, setting
from .contract.tool_kinds import ToolKind, tool_kind
from .contract.totals import Summary
from .hookspecs import hookimpl
from .prompt import REMOVE, EditPrompt, EditRequest, Route
from .text.messages import text_of

__version__ = "0.1.0"

__all__ = [
    "MAX_OPTIONS",
    "MAX_REQUEST_BYTES",
    "PLUGIN_ID",
    "REMOVE",
    "SETTINGS_PATH",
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
    "EditPrompt",
    "EditRequest",
    "Embedder",
    "Endpoint",
    "Excerpt",
    "Feature",
    "Figure",
    "Hold",
    "HostedRanker",
    "Hosting",
    "Inquiry",
    "Internal",
    "Internals",
    "JevError",
    "Kit",
    "ModelRequest",
    "ModelResponse",
    "MultilingualEmbedder",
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
    "Savings",
    "Score",
    "ScoreAnswer",
    "Screen",
    "SkillDescriber",
    "Summary",
    "Tool",
    "ToolCall",
    "ToolError",
    "ToolKind",
    "ToolResult",
    "Turn",
    "UsageError",
    "VerificationPassed",
    "after_fork",
    "embedder_for",
    "embedders",
    "find_in_hermes",
    "hookimpl",
    "native_call",
    "now",
    "only_if",
    "setting",
    "text_of",
    "tool_kind",
]
