"""Find a model's files in a folder or in Hugging Face's cache, and download them when asked."""

from __future__ import annotations

import hashlib
import os
import re
from functools import partial
from pathlib import Path
from typing import NamedTuple

DEFAULT_MODEL = "Xenova/all-MiniLM-L6-v2"
MULTILINGUAL_MODEL = "ibm-granite/granite-embedding-107m-multilingual"


class Layout(NamedTuple):
    tokenizer: str
    weights: tuple[str, ...]
    """The first of these that is there."""

    def __str__(self) -> str:
        return f"{self.tokenizer} and one of {', '.join(self.weights)}"


ONNX = Layout("tokenizer.json", ("onnx/model_quantized.onnx", "model_quantized.onnx", "onnx/model.onnx", "model.onnx"))
SAFETENSORS = Layout("sentencepiece.bpe.model", ("model.safetensors",))


class Pin(NamedTuple):
    revision: str
    tokenizer_sha256: str
    weights_sha256: str


PINS = {
    DEFAULT_MODEL: Pin(
        "751bff37182d3f1213fa05d7196b954e230abad9",
        "da0e79933b9ed51798a3ae27893d3c5fa4a201126cef75586296df9b4d2c62a0",
        "afdb6f1a0e45b715d0bb9b11772f032c399babd23bfc31fed1c170afc848bdb1",
    ),
    MULTILINGUAL_MODEL: Pin(
        "d6cffd338414d6a1c1f5decfad5fec62eebc90d5",
        "cfc8146abe2a0488e9e2a0c56de7952f7c11ab059eca145a0a727afce0db2865",
        "ae6f20cc5dc433041118c900b652d87532e1335dade78c37765f0b94d1161283",
    ),
}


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


def layout_of(source: str) -> Layout:
    return SAFETENSORS if source == MULTILINGUAL_MODEL else ONNX


def name_of(source: str, files: ModelFiles) -> str:
    """Only the pinned files go by a pinned model's name, wherever they are, since thresholds were fitted to them."""
    if not is_hub_id(source):
        return DEFAULT_MODEL if _sha256(files.weights) == PINS[DEFAULT_MODEL].weights_sha256 else source
    pin = PINS.get(source)
    if pin and tuple(map(_sha256, files)) != (pin.tokenizer_sha256, pin.weights_sha256):
        raise ModelError(f"the files of {source} do not have the pinned SHA-256")
    return source


def _sha256(path: Path) -> str:
    try:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError as error:
        raise ModelError(f"cannot read {path}: {error.strerror}") from error


def locate(source: str) -> ModelFiles | None:
    layout = layout_of(source)
    try:
        folder = _snapshot(source) if is_hub_id(source) else Path(source).expanduser()
        weights = next((folder / name for name in layout.weights if (folder / name).is_file()), None)
        tokenizer = folder / layout.tokenizer
        return ModelFiles(tokenizer, weights) if weights and tokenizer.is_file() else None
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
    return PINS[repository].revision if repository in PINS else None


def download(source: str, *, again: bool = False) -> None:
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    from huggingface_hub import hf_hub_download
    from huggingface_hub.errors import EntryNotFoundError, LocalEntryNotFoundError

    layout = layout_of(source)
    fetch = partial(hf_hub_download, source, revision=_pinned_revision(source), force_download=again)
    try:
        fetch(layout.tokenizer)
        for name in layout.weights:
            try:
                fetch(name)
            except LocalEntryNotFoundError:  # the hub was not reached
                raise
            except EntryNotFoundError:
                continue
            return
    except Exception as error:  # the client's errors share no base class
        raise ModelError(f"could not download {source} from Hugging Face ({type(error).__name__})") from error
    raise ModelError(f"could not get {layout} from {source}")
