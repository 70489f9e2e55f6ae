"""Run an ONNX sentence model on the CPU."""

from __future__ import annotations

import json
import os
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hermes_switchyard import native_call

from .model_files import LibraryError, ModelFiles

MAX_TOKENS = 128
MAX_CHARS = 16 * MAX_TOKENS  # the tokenizer reads all it is given before it truncates


class Model:
    """Safe to call from several threads at once: nothing here locks, and inference releases the GIL."""

    def __init__(self, files: ModelFiles) -> None:
        # Official builds report usage to Microsoft unless this is set before they are imported.
        os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
        self._tokenizer = _open_tokenizer(files.tokenizer)
        self._session = _open_session(files.weights)
        self._inputs = [declared.name for declared in self._session.get_inputs()]
        self.dimension = len(self.encode("hello"))

    def encode(self, text: str) -> NDArray[np.float32]:
        """One text at a time: int8 models scale by the batch, so a vector would depend on its neighbours."""
        with native_call():
            ids = np.array([self._tokenizer.encode(text[:MAX_CHARS].encode(errors="replace").decode()).ids], np.int64)
            inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
            tokens = self._session.run(None, {name: inputs[name] for name in self._inputs})[0][0]
        pooled: NDArray[np.float32] = np.atleast_2d(tokens).mean(axis=0, dtype=np.float32)
        pooled /= np.linalg.norm(pooled)
        return pooled


def _open_tokenizer(path: Path) -> Any:
    """Hermes's speech-to-text holds `tokenizers` below 1.0, which renamed its setters. Both read the file alike."""
    tokenizers = _library("tokenizers")
    truncation = {"max_length": MAX_TOKENS, "strategy": "LongestFirst", "direction": "Right", "stride": 0}
    definition = json.loads(path.read_bytes()) | {"padding": None, "truncation": truncation}
    with native_call():
        tokenizer = tokenizers.Tokenizer.from_str(json.dumps(definition))
        return tokenizer.compile() if hasattr(tokenizer, "compile") else tokenizer


def _open_session(weights: Path) -> Any:
    onnxruntime = _library("onnxruntime")
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = min(2, os.cpu_count() or 1)  # more gain little on texts this short
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")  # or they spin while Hermes works
    options.log_severity_level = 4
    with native_call():
        return onnxruntime.InferenceSession(str(weights), options, ["CPUExecutionProvider"])


def _library(name: str) -> Any:
    try:
        with native_call():
            return import_module(name)
    except ImportError as error:
        raise LibraryError(f"{name} cannot be imported ({error})") from error
