"""The on-device embedder. It needs no kit, so training scripts can use the very vectors a turn will see."""

from __future__ import annotations

import threading
from collections.abc import Callable, Sequence
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Protocol

from . import model_files
from .model_files import DEFAULT_MODEL, MULTILINGUAL_MODEL, LibraryError, ModelError, ModelFiles

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

    from .vector_store import VectorCache

__all__ = ["DEFAULT_MODEL", "MULTILINGUAL_MODEL", "LocalEmbedder", "ModelError"]

_REMEMBERED_CHARS = 2048


class Model(Protocol):
    dimension: int

    def encode(self, text: str) -> NDArray[np.float32]: ...


class LocalEmbedder:
    """`source` is a Hugging Face id or a folder. Without `cache_dir`, nothing is kept on disk."""

    def __init__(self, source: str = DEFAULT_MODEL, cache_dir: Path | None = None) -> None:
        self.source = self.name = source
        self._cache_dir = cache_dir
        self._model: Model | None = None
        self._version = ""
        self._loading = threading.Lock()
        self._recent = lru_cache(maxsize=256)(self._encode)
        self._lock_for = lru_cache(maxsize=256)(lambda text: threading.Lock())

    @property
    def on_disk(self) -> bool:
        return model_files.locate(self.source) is not None

    def ready(self, *, wait: bool = False) -> bool:
        return self.problem() is None if wait else self._model is not None

    def problem(self) -> ModelError | None:
        """Load the model, and say what prevents that."""
        try:
            self._load()
        except ModelError as error:
            return error
        return None

    def fetch(self, progress: Callable[[str], object] = str) -> LocalEmbedder:
        """Load the model, downloading it if it is missing or damaged. Raises `ModelError`."""
        if problem := self.problem():
            if model_files.is_hub_id(self.source) and not isinstance(problem, LibraryError):
                progress(f"Downloading {self.source}")
                model_files.download(self.source, again=self.on_disk)
            self._load()
        return self

    def embed(self, text: str) -> NDArray[np.float32]:
        text = text[:_REMEMBERED_CHARS]
        with self._lock_for(text):  # features ask for the same message at the same moment
            return self._recent(text)

    def embed_many(self, texts: Sequence[str], *, cache: bool = False) -> NDArray[np.float32]:
        import numpy as np

        model = self._load()
        if cache:
            return self._cache().fill(texts, self.embed_many)
        return np.fromiter(map(model.encode, texts), (np.float32, model.dimension), len(texts))

    def stored(self, texts: Sequence[str]) -> NDArray[np.float32]:
        return self._cache().read(texts)[0]

    def _cache(self) -> VectorCache:
        from .vector_store import VectorCache

        dimension = self._load().dimension
        return VectorCache(self._cache_dir, f"{self.source} {self._version}", dimension)

    def _encode(self, text: str) -> NDArray[np.float32]:
        vector = self._load().encode(text)
        vector.flags.writeable = False  # every feature is handed this one array
        return vector

    def _load(self) -> Model:
        with self._loading:
            if self._model is None:
                files = model_files.locate(self.source)
                if files is None:
                    raise ModelError(f"{self.source} does not hold {model_files.layout_of(self.source)}")
                self._version = files.version()
                self.name = model_files.name_of(self.source, files)
                self._model = _open(files, self._version)
            return self._model


@lru_cache(maxsize=3)
def _open(files: ModelFiles, version: str) -> Model:
    """Profiles served by one process share one copy."""
    try:
        if files.weights.name in model_files.SAFETENSORS.weights:
            from .multilingual import MultilingualModel

            return MultilingualModel(files)
        from .model import OnnxModel

        return OnnxModel(files)
    except LibraryError:
        raise
    except Exception as error:  # onnxruntime's and the tokenizer's errors share no base class
        raise ModelError(f"could not load the model in {files.tokenizer.parent}: {error}") from error
