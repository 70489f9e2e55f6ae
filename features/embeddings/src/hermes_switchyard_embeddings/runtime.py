"""The native libraries that run a model, imported and set up alike for each."""

from __future__ import annotations

import os
from collections.abc import Mapping
from importlib import import_module
from pathlib import Path
from typing import Any

from hermes_switchyard import native_call

from .model_files import LibraryError

MAX_TOKENS = 128
_MAX_CHARS = 16 * MAX_TOKENS  # a tokenizer reads all it is given before it truncates


def readable(text: str) -> str:
    """As much as a model reads, without the lone surrogates that tokenizers refuse."""
    return text[:_MAX_CHARS].encode(errors="replace").decode()


def open_session(graph: Path, weights: Mapping[str, Any] | None = None) -> Any:
    """`weights` are arrays for those that the graph names but does not hold."""
    # Official builds report usage to Microsoft unless this is set before they are imported.
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
    onnxruntime = library("onnxruntime")
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = min(2, os.cpu_count() or 1)  # more gain little on texts this short
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")  # or they spin while Hermes works
    options.log_severity_level = 4
    with native_call():
        if weights:
            values = list(map(onnxruntime.OrtValue.ortvalue_from_numpy, weights.values()))
            options.add_external_initializers(list(weights), values)
        return onnxruntime.InferenceSession(str(graph), options, ["CPUExecutionProvider"])


def library(name: str) -> Any:
    try:
        with native_call():
            return import_module(name)
    except ImportError as error:
        raise LibraryError(f"{name} cannot be imported ({error})") from error
