"""Optional services that one feature offers and others look up with `kit.service`."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, Protocol

from ..text.language import is_english

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

    from .events import Turn
    from .kit import Kit


class Embedder(Protocol):
    """An on-device sentence model. Vectors are float32 and of unit length."""

    @property
    def name(self) -> str:
        """Identifies the model, so that learned weights can name the one they were fitted to."""

    def ready(self, *, wait: bool = False) -> bool:
        """Whether the model is loaded. `wait` loads one that is on disk, and is not for a turn's path."""

    def embed(self, text: str) -> NDArray[np.float32]:
        """One vector. Recent texts are remembered, so all features share one embedding of a message."""

    def embed_many(self, texts: Sequence[str], *, cache: bool = False) -> NDArray[np.float32]:
        """One row per text. `cache` keeps the vectors on disk, by content."""

    def stored(self, texts: Sequence[str]) -> NDArray[np.float32]:
        """The vectors that `embed_many` has kept, and a row of zeros for any other text. Computes nothing."""


class MultilingualEmbedder(Embedder, Protocol):
    """A second model, for messages that are not in English. Its vectors compare only with its own."""


def embedder_for(kit: Kit[Any], text: str) -> Embedder | None:
    """The model for `text`, and for whatever `text` is compared with. Check that it is `ready`."""
    multilingual = kit.service(MultilingualEmbedder)
    if multilingual and multilingual.ready() and not is_english(text):
        return multilingual
    return kit.service(Embedder)


def embedders(kit: Kit[Any]) -> list[Embedder]:
    """Every model that `embedder_for` may choose, for building indexes ahead of a turn."""
    offered = (kit.service(Embedder), kit.service(MultilingualEmbedder))
    return [embedder for embedder in offered if embedder]


class HostedRanker(Protocol):
    """A hosted service that the user chose for ranking skills."""

    def rank(self, turn: Turn, documents: Sequence[str], deadline: float) -> Sequence[float] | None:
        """Each document's similarity to the turn's request, or `None` on any failure.

        Documents that are new to it give `None` too, and are indexed in the background.
        """

    def index(self, documents: Sequence[str]) -> bool:
        """Index `documents` now, off a turn's path. False on any failure."""


class SkillDescriber(Protocol):
    def describes(self, turn: Turn) -> bool:
        """Whether, in a conversation like this turn's, a likely skill is loaded or named with its description."""


class Screen(Protocol):
    def findings(self, text: str) -> Sequence[str]:
        """Codes for instructions in `text` that are addressed to the agent."""
