"""One view of a model request in any wire format, edits that compose, and each route's cache and prices."""

from .cache_state import CacheState, Miss
from .editing import MAX_MARKERS, edited
from .edits import (
    REMOVE,
    AppendTo,
    DropThinking,
    Edit,
    EditPrompt,
    EditRequest,
    Lasting,
    MarkCache,
    MarkEffort,
    Pieces,
    Quote,
    ReplaceArguments,
    ReplaceInSystem,
    ReplaceResult,
    ReplaceTool,
    SetEffort,
    SplitSystem,
)
from .effort import LADDER, Effort
from .parts import CHARS_PER_TOKEN, FIVE_MINUTES, ONE_HOUR, Block, Ref, Route, ToolSpec
from .pricing import AUTOMATIC, MARKERS, NO_CACHE, Charge, Prices, Rules
from .provider_cache import LOOKBACK, ProviderCache
from .rendering import render
from .view import Prompt

__all__ = [
    "AUTOMATIC",
    "CHARS_PER_TOKEN",
    "FIVE_MINUTES",
    "LADDER",
    "LOOKBACK",
    "MARKERS",
    "MAX_MARKERS",
    "NO_CACHE",
    "ONE_HOUR",
    "REMOVE",
    "AppendTo",
    "Block",
    "CacheState",
    "Charge",
    "DropThinking",
    "Edit",
    "EditPrompt",
    "EditRequest",
    "Effort",
    "Lasting",
    "MarkCache",
    "MarkEffort",
    "Miss",
    "Pieces",
    "Prices",
    "Prompt",
    "ProviderCache",
    "Quote",
    "Ref",
    "ReplaceArguments",
    "ReplaceInSystem",
    "ReplaceResult",
    "ReplaceTool",
    "Route",
    "Rules",
    "SetEffort",
    "SplitSystem",
    "ToolSpec",
    "edited",
    "render",
]
