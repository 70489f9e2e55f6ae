"""Run an ONNX sentence model on the CPU."""

from __future__ import annotations

import json
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hermes_switchyard import native_call

from .model_files import ModelFiles
from .runtime import MAX_TOKENS, library, open_session, readable


class OnnxModel:
    """Safe to call from several threads at once: nothing here locks, and inference releases the GIL."""

    def __init__(self, files: ModelFiles) -> None:
        self._tokenizer = _open_tokenizer(files.tokenizer)
        self._session = open_session(files.weights)
        self._inputs = [declared.name for declared in self._session.get_inputs()]
        self.dimension = len(self.encode("hello"))

    def encode(self, text: str) -> NDArray[np.float32]:
        """One text at a time: int8 models scale by the batch, so a vector would depend on its neighbours."""
        with native_call():
            ids = np.array([self._tokenizer.encode(readable(text)).ids], np.int64)
            inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
            tokens = self._session.run(None, {name: inputs[name] for name in self._inputs})[0][0]
        pooled: NDArray[np.float32] = np.atleast_2d(tokens).mean(axis=0, dtype=np.float32)
        pooled /= np.linalg.norm(pooled)
        return pooled


def _open_tokenizer(path: Path) -> Any:
    """Hermes's speech-to-text holds `tokenizers` below 1.0, which renamed its setters. Both read the file alike."""
    tokenizers = library("tokenizers")
    truncation = {"max_length": MAX_TOKENS, "strategy": "LongestFirst", "direction": "Right", "stride": 0}
    definition = json.loads(path.read_bytes()) | {"padding": None, "truncation": truncation}
    with native_call():
        tokenizer = tokenizers.Tokenizer.from_str(json.dumps(definition))
        return tokenizer.compile() if hasattr(tokenizer, "compile") else tokenizer
