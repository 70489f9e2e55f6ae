"""Run the multilingual model from its publisher's files.

Nine tenths of it is a table with a row for each word piece. That stays on disk, and a message reads only its own rows.
The layers run as 8-bit integers, in a graph that `training/embeddings/graph.py` writes.
"""

from __future__ import annotations

import json
from collections.abc import Sequence
from math import prod
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from hermes_switchyard import native_call

from .model_files import ModelFiles
from .runtime import MAX_TOKENS, library, open_session, readable

GRAPH = Path(__file__).parent / "data" / "encoder.onnx"

_START, _END, _UNKNOWN = 0, 2, 3
_FIRST_POSITION = 2
_LARGEST_WEIGHT = 63  # with all 8 bits, sums overflow on x86 processors that lack VNNI


class MultilingualModel:
    """Safe to call from several threads at once."""

    def __init__(self, files: ModelFiles) -> None:
        sentencepiece = library("sentencepiece")
        with native_call():
            self._tokenizer = sentencepiece.SentencePieceProcessor(model_proto=files.tokenizer.read_bytes())
        self._tensors = tensors = _Tensors(files.weights)
        positions = tensors.whole("embeddings.position_embeddings.weight")[_FIRST_POSITION:][:MAX_TOKENS]
        self._positions = positions + tensors.whole("embeddings.token_type_embeddings.weight")[0]
        self._session = open_session(GRAPH, _layer_weights(tensors))
        self.dimension = len(self.encode("hello"))

    def encode(self, text: str) -> NDArray[np.float32]:
        with native_call():
            pieces = self._tokenizer.encode(readable(text))[: MAX_TOKENS - 2]
            # XLM-RoBERTa numbers each piece one higher than SentencePiece does, whose 0 is the unknown piece.
            ids = [_START, *(piece + 1 if piece else _UNKNOWN for piece in pieces), _END]
            tokens = self._tensors.rows("embeddings.word_embeddings.weight", ids) + self._positions[: len(ids)]
            vector: NDArray[np.float32] = self._session.run(None, {"tokens": tokens[np.newaxis]})[0].ravel()
        vector /= np.linalg.norm(vector)
        return vector


class _Tensors:
    """A safetensors file of bfloat16. It is read, not mapped: mapped pages count as the process's memory."""

    def __init__(self, path: Path) -> None:
        self._path = path
        with path.open("rb") as file:
            header_size = int.from_bytes(file.read(8), "little")
            self.header = json.loads(file.read(header_size))
        self._start = 8 + header_size

    def whole(self, name: str) -> NDArray[np.float32]:
        shape = self.header[name]["shape"]
        return self._read(name, [0], prod(shape)).reshape(shape)

    def rows(self, name: str, rows: Sequence[int]) -> NDArray[np.float32]:
        return self._read(name, rows, self.header[name]["shape"][1])

    def _read(self, name: str, rows: Sequence[int], width: int) -> NDArray[np.float32]:
        start = self._start + self.header[name]["data_offsets"][0]
        halves = np.empty((len(rows), width), "<u2")
        with self._path.open("rb", buffering=0) as file:
            for row, into in zip(rows, halves, strict=True):
                file.seek(start + row * into.nbytes)
                file.readinto(into.data)
        return (halves.astype(np.uint32) << 16).view(np.float32)  # a bfloat16 is the upper half of a float32


def _layer_weights(tensors: _Tensors) -> dict[str, NDArray[np.generic]]:
    weights: dict[str, NDArray[np.generic]] = {}
    for name in tensors.header:
        if name.startswith(("encoder.", "embeddings.LayerNorm.")):
            weights[name] = tensor = tensors.whole(name)
            if tensor.ndim == 2:
                scale = np.abs(tensor).max(axis=1) / _LARGEST_WEIGHT
                weights[name] = np.rint(tensor.T / scale).astype(np.int8, order="C")
                weights[name.removesuffix("weight") + "scale"] = scale
    return weights
