"""Find a model's files in a folder or in Hugging Face's cache, and download them when asked."""

from __future__ import annotations

import hashlib
import os
import re
from functools import partial
from pathlib import Path
from typing import NamedTuple

DEFAULT_MODEL = "Xenova/all-MiniLM-L6-v2"
_DEFAULT_REVISION = "751bff37182d3f1213fa05d7196b954e230abad9"
_DEFAULT_TOKENIZER_SHA256 = "da0e79933b9ed51798a3ae27893d3c5fa4a201126cef75586296df9b4d2c62a0"
_DEFAULT_WEIGHTS_SHA256 = "afdb6f1a0e45b715d0bb9b11772f032c399babd23bfc31fed1c170afc848bdb1"

TOKENIZER = "tokenizer.json"
WEIGHTS = ("onnx/model_quantized.onnx", "model_quantized.onnx", "onnx/model.onnx", "model.onnx")
NEEDS = f"{TOKENIZER} and one of {', '.join(WEIGHTS)}"


class ModelError(Exception):
    """The model cannot be fetched or loaded. The message is for the user."""


class LibraryError(ModelError):
    """What runs the model is at fault, so downloading it again would not help."""


class ModelFiles(NamedTuple):
    tokenizer: Path
    weights: Path

    def version(self) -> str:
        """Changes whenever the files do, without reading them."""
        return repr([(path.stat().st_size, path.stat().st_mtime_ns) for path in self])


def is_hub_id(source: str) -> bool:
    return re.fullmatch(r"\w[\w.-]*/[\w.-]+", source) is not None


def name_of(source: str, files: ModelFiles) -> str:
    """Only the pinned files go by the default's name, wherever they are, since thresholds were fitted to them."""
    if not is_hub_id(source):
        return DEFAULT_MODEL if _sha256(files.weights) == _DEFAULT_WEIGHTS_SHA256 else source
    pinned = (_DEFAULT_TOKENIZER_SHA256, _DEFAULT_WEIGHTS_SHA256)
    if source == DEFAULT_MODEL and tuple(map(_sha256, files)) != pinned:
        raise ModelError(f"the files of {source} do not have the pinned SHA-256")
    return source


def _sha256(path: Path) -> str:
    try:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError as error:
        raise ModelError(f"cannot read {path}: {error.strerror}") from error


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
    revision = _pinned_revision(repository) or (folder / "refs" / "main").read_text("ascii").strip()
    return folder / "snapshots" / revision


def _pinned_revision(repository: str) -> str | None:
    return _DEFAULT_REVISION if repository == DEFAULT_MODEL else None


def download(source: str, *, again: bool = False) -> None:
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    from huggingface_hub import hf_hub_download
    from huggingface_hub.errors import EntryNotFoundError, LocalEntryNotFoundError

    fetch = partial(hf_hub_download, source, revision=_pinned_revision(source), force_download=again)
    try:
        fetch(TOKENIZER)
        for name in WEIGHTS:
            try:
                fetch(name)
            except LocalEntryNotFoundError:  # the hub was not reached
                raise
            except EntryNotFoundError:
                continue
            return
    except Exception as error:  # the client's errors share no base class
        raise ModelError(f"could not download {source} from Hugging Face ({type(error).__name__})") from error
    raise ModelError(f"could not get {NEEDS} from {source}")
