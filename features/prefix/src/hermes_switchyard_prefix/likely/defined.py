"""Any tool, such as an MCP server's, matched to a message by its name and description."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING

from hermes_switchyard import tool_kind
from hermes_switchyard.prompt import ToolSpec
from hermes_switchyard.text.ranking import BM25, terms

from .request import Request
from .weights import fitted

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

_DESCRIPTION_CHARS = 200
_FINALISTS = 6
_FULL_OVERLAP = 1.0
"""Beyond this, a higher score only means a shorter message."""


class Definitions:
    """Everyday tools belong here too: a message that suits one of them better counts against the rest."""

    def __init__(self, tools: Sequence[ToolSpec]) -> None:
        self.names = [tool.name for tool in tools]
        self.texts = [_text(tool) for tool in tools]
        self.vectors: NDArray[np.float32] | None = None
        self._index = BM25(self.texts)
        self._name_terms = [frozenset(terms(_own_name(tool.name))) for tool in tools]
        self._service_terms = [frozenset(terms(_service(tool.name))) for tool in tools]

    def chances(self, request: Request) -> dict[str, float]:
        by_meaning = self.vectors is not None and request.vector is not None
        weights = fitted()["defined_by_meaning" if by_meaning else "defined_by_words"]
        chances = {}
        for name, signals in self.signals(request).items():
            score = weights["bias"] + sum(weights[signal] * value for signal, value in signals.items())
            chances[name] = 1 / (1 + math.exp(-score))
        return chances

    def signals(self, request: Request) -> dict[str, dict[str, float]]:
        """For the few tools that come closest."""
        size = max(len(request.terms), 1)
        scale = math.sqrt(size) * math.log(len(self.names) + 2)  # BM25 grows with the message and the catalog
        overlaps = [score / scale for score in self._index.scores(" ".join(sorted(request.terms)))]
        cosines = [] if self.vectors is None or request.vector is None else (self.vectors @ request.vector).tolist()
        closeness = [cosine + overlap / 3 for cosine, overlap in zip(cosines, overlaps, strict=False)] or overlaps
        finalists = sorted(range(len(self.names)), key=lambda position: -closeness[position])[:_FINALISTS]
        found = {}
        for position in finalists:
            own = self._name_terms[position]
            signals = {
                "name_share": len(own & request.terms) / max(len(own), 2),
                "service_named": float(not self._service_terms[position].isdisjoint(request.terms)),
                "overlap": min(overlaps[position], _FULL_OVERLAP),
                "overlap_lead": overlaps[position] - max(overlaps),
                "length": math.log(size),
            }
            if cosines:
                signals |= {"cosine": cosines[position], "cosine_lead": cosines[position] - max(cosines)}
            found[self.names[position]] = signals
        return found


def _text(tool: ToolSpec) -> str:
    name = tool.name.removeprefix("mcp_").replace("_", " ")
    return " ".join(f"{name}: {tool.description[:_DESCRIPTION_CHARS]}".split())


def _own_name(name: str) -> str:
    return name.rpartition("__")[2].replace("_", " ")


def _service(name: str) -> str:
    """The MCP server, and the product with which a server of several starts its names, as in `jira_get_issue`."""
    server, _, own = name.removeprefix("mcp__").rpartition("__")
    product, *rest = own.split("_")
    return f"{server} {product if len(rest) > 1 and not _is_verb(product) else ''}".replace("_", " ")


def _is_verb(word: str) -> bool:
    return tool_kind(word) != "other"
