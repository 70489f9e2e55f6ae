"""Rank skills with Jina's hosted embedder, and its reranker when the leaders are close."""

from __future__ import annotations

import threading
from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hermes_switchyard import Excerpt, JevError, Kit, Turn

from .settings import Settings
from .vector_store import VectorCache

EMBEDDER = "jina-embeddings-v5-text-small"
RERANKER = "jina-reranker-v3"
DIMENSION = 1024
REQUEST_CHARS = 4_000
DOCUMENT_CHARS = 2_000
FINALISTS = 8
CLOSE = 0.05
"""A lead in cosine similarity smaller than this is ambiguous."""
_INDEX_SECONDS = 20.0

Vectors = NDArray[np.float32]


class JinaRanker:
    def __init__(self, kit: Kit[Settings]) -> None:
        self._kit = kit
        self._indexing = threading.Lock()
        self._held: tuple[object, Vectors] | None = None

    def rank(self, turn: Turn, documents: Sequence[str], deadline: float) -> Sequence[float] | None:
        with suppress(JevError):  # the kernel has written the request's receipt
            if not documents or not self._kit.hosting(turn, self._kit.settings.jina("embeddings")):
                return None
            vectors = self._indexed(documents)
            if vectors is None:
                if not self._indexing.locked():
                    self._kit.background(partial(self.index, documents))
                return None
            request = self._kit.request_excerpt(turn, REQUEST_CHARS)
            scores = vectors @ self._embed([request], "retrieval.query", deadline, turn)[0]
            finalists = np.argsort(-scores, kind="stable")[:FINALISTS]
            if self._should_rerank(scores[finalists]):
                order = self._rerank(request, [documents[at] for at in finalists], deadline, turn)
                # The reranker's scores have no fixed scale, so its order takes over the similarities.
                scores[finalists[order]] = scores[finalists]
            return [float(score) for score in scores]
        return None

    def index(self, documents: Sequence[str]) -> bool:
        def embed(batch: Sequence[str]) -> Vectors:
            return self._embed(_excerpts(batch), "retrieval.passage", _INDEX_SECONDS)

        with self._indexing, suppress(JevError):
            self._held = (self._key(documents), self._cache().fill(documents, embed))
            return True
        return False

    def _indexed(self, documents: Sequence[str]) -> Vectors | None:
        key, held = self._key(documents), self._held
        if held and held[0] == key:
            return held[1]
        vectors, missing = self._cache().read(documents)
        if missing:
            return None
        self._held = (key, vectors)
        return vectors

    def _key(self, documents: Sequence[str]) -> object:
        return self._kit.settings.jina_endpoint, tuple(documents)

    def _cache(self) -> VectorCache:
        return VectorCache(self._kit.data_dir, f"{EMBEDDER} {self._kit.settings.jina_endpoint}", DIMENSION)

    def _should_rerank(self, leaders: Vectors) -> bool:
        if len(leaders) < 2:
            return False
        forced = self._kit.secret("SKILL_ROUTER_RERANK").strip()
        return forced == "1" or (forced != "0" and bool(leaders[0] - leaders[1] < CLOSE))

    def _embed(self, texts: list[Excerpt], task: str, seconds: float, turn: Turn | None = None) -> Vectors:
        options = {"task": task, "dimensions": DIMENSION, "truncate": True, "normalized": True}
        body = {"model": EMBEDDER, "input": texts, **options}
        reply = self._kit.post(self._kit.settings.jina("embeddings"), body, deadline=seconds, turn=turn)
        vectors = _numbers(reply, "data", "embedding", (len(texts), DIMENSION))
        lengths: Vectors = np.linalg.norm(vectors, axis=1, keepdims=True)
        if not lengths.all():
            raise JevError("invalid_response")
        return vectors / lengths

    def _rerank(self, query: Excerpt, texts: list[str], seconds: float, turn: Turn) -> NDArray[np.intp]:
        options = {"top_n": len(texts), "return_documents": False}
        body = {"model": RERANKER, "query": query, "documents": _excerpts(texts), **options}
        reply = self._kit.post(self._kit.settings.jina("rerank"), body, deadline=seconds, turn=turn)
        return np.argsort(-_numbers(reply, "results", "relevance_score", (len(texts),)), kind="stable")


def _excerpts(texts: Sequence[str]) -> list[Excerpt]:
    return [Excerpt(text, DOCUMENT_CHARS) for text in texts]


def _numbers(reply: Mapping[str, Any], listed: str, field: str, shape: tuple[int, ...]) -> Vectors:
    """One field of each item of a reply, in the order of the request."""
    with suppress(LookupError, TypeError, ValueError, OverflowError):
        by_index = {item["index"]: item[field] for item in reply[listed]}
        numbers = np.array([by_index[index] for index in range(shape[0])], np.float32)
        if numbers.shape == shape and np.isfinite(numbers).all():
            return numbers
    raise JevError("invalid_response")
