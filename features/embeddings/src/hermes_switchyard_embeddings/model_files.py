"""Find a model's files in a folder or in Hugging Face's cache, and download them when asked."""

from __future__ import annotations

import hashlib
import os
import re
from pathlib import Path
from typing import NamedTuple

DEFAULT_MODEL = "Xenova/all-MiniLM-L6-v2"
_DEFAULT_SHA256 = "afdb6f1a0e45b715d0bb9b11772f032c399babd23bfc31fed1c170afc848bdb1"

TOKENIZER = "tokenizer.json"
WEIGHTS = ("onnx/model_quantized.onnx", "model_quantized.onnx", "onnx/model.onnx", "model.onnx")
NEEDS = f"{TOKENIZER} and one of {', '.join(WEIGHTS)}"


class ModelError(Exception):
    """The model cannot be fetched or loaded. The message is for the user."""


class ModelFiles(NamedTuple):
    tokenizer: Path
    weights: Path

    def digest(self) -> str:
        with self.weights.open("rb") as weights:
            return hashlib.file_digest(weights, "sha256").hexdigest()

    def version(self) -> str:
        """Changes whenever the files do, without reading them."""
        return repr([(path.stat().st_size, path.stat().st_mtime_ns) for path in self])


def is_hub_id(source: str) -> bool:
    return re.fullmatch(r"\w[\w.-]*/[\w.-]+", source) is not None


def name_of(source: str, files: ModelFiles) -> str:
    """A folder that holds the default weights goes by their name, so that what was fitted to them applies."""
    return DEFAULT_MODEL if not is_hub_id(source) and files.digest() == _DEFAULT_SHA256 else source


def locate(source: str) -> ModelFiles | None:
    try:
        folder = _snapshot(source) if is_hub_id(source) else Path(source).expanduser()
        weights = next((folder / name for name in WEIGHTS if (folder / name).is_file()), None)
        return ModelFiles(folder / TOKENIZER, weights) if weights and (folder / TOKENIZER).is_file() else None
    except (OSError, ValueError):
        return None


def _snapshot(repository: str) -> Path:
    """Follows the hub cache's documented layout, because importing its client costs more than the model."""
    caches = Path(os.environ.get("XDG_CACHE_HOME") or "~/.cache")
    home = Path(os.environ.get("HF_HOME") or caches / "huggingface")
    cache = Path(os.path.expandvars(os.environ.get("HF_HUB_CACHE") or home / "hub")).expanduser()
    folder = cache / f"models--{repository.replace('/', '--')}"
    return folder / "snapshots" / (folder / "refs" / "main").read_text("ascii").strip()


def download(source: str, *, again: bool = False) -> None:
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    from huggingface_hub import hf_hub_download
    from huggingface_hub.errors import EntryNotFoundError, LocalEntryNotFoundError

    try:
        hf_hub_download(source, TOKENIZER, force_download=again)
        for name in WEIGHTS:
            try:
                hf_hub_download(source, name, force_download=again)
            except LocalEntryNotFoundError:  # the hub was not reached
                raise
            except EntryNotFoundError:
                continue
            return
    except Exception as error:  # the client's errors share no base class
        raise ModelError(f"could not download {source} from Hugging Face ({type(error).__name__})") from error
    raise ModelError(f"could not get {NEEDS} from {source}")
