"""A throwaway Hermes home that makes the same prompt as the profile, and can reach nothing."""

from __future__ import annotations

import json
import shutil
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Any

from hermes_switchyard import PLUGIN_ID
from hermes_switchyard.storage import dig

_LARGEST_TEXT = 4 << 20
_LARGEST_INDEX = 64 << 20  # one that is left behind takes far longer to build again
_INSTALLED = "packages"  # what `setup` built: thousands of files, which are imported where they are
_SHAPES_THE_PROMPT = ("SOUL.md", "memories", "skills")
_SECTIONS = ("agent", "memory", "platform_toolsets", "prompt_caching", "skills", "tool_output", "tools", "toolsets")
_NOTHING_RUNS: Mapping[str, Mapping[str, Any]] = {
    "agent": {"environment_probe": False},
    "memory": {"provider": ""},
    "model_catalog": {"enabled": False},
    "security": {"tirith_enabled": False, "allow_lazy_installs": False},
    "skills": {"inline_shell": False},
}
_NOWHERE = {
    "provider": "custom",
    "base_url": "http://replay.invalid/v1",
    "api_key": "none",
    "context_length": 1_000_000,
}
_LOCAL = {"public_or_sanitized_data_ack": False}


def furnish(scratch: Path, home: Path) -> None:
    """Copy the skills, the memories, and each feature's own folder, where its indexes are."""
    data = home / "plugin-data" / PLUGIN_ID
    folders = [folder for folder in data.glob("*") if folder.is_dir() and folder.name != _INSTALLED]
    for source in [*(home / name for name in _SHAPES_THE_PROMPT), *folders]:
        target = scratch / source.relative_to(home)
        copy = partial(_copy, largest=_LARGEST_INDEX if source in folders else _LARGEST_TEXT)
        with suppress(OSError):  # what cannot be read here, Hermes cannot read either
            if source.is_dir():
                shutil.copytree(source, target, ignore=_bulk, copy_function=copy, ignore_dangling_symlinks=True)
            else:
                copy(str(source), str(target))


def configure(
    scratch: Path, config: Mapping[str, Any], settings: Mapping[str, Any], off: Collection[str] = (), model: str = ""
) -> Mapping[str, Any]:
    """Hermes is not told to load the plugin: the replay drives it."""
    whole: dict[str, Any] = {name: config[name] for name in _SECTIONS if config.get(name)}
    whole |= {name: {**whole.get(name, {}), **changes} for name, changes in _NOTHING_RUNS.items()}
    whole["model"] = {**_NOWHERE, "default": model}  # some tools are offered, or worded, by the model named here
    own: Any = dig(config, ("plugins", "entries", PLUGIN_ID, "settings")) or {}
    chosen = {**own, **settings, **_LOCAL, "features": dict.fromkeys(off, False)}
    whole["plugins"] = {"entries": {PLUGIN_ID: {"settings": chosen}}}
    (scratch / "config.yaml").write_text(json.dumps(whole, default=str, ensure_ascii=False), encoding="utf-8")
    return whole


@contextmanager
def restored(scratch: Path) -> Iterator[None]:
    """Undo what a run has taught the features, and the uses of skills that it has counted."""
    data, usage = scratch / "plugin-data", scratch / "skills" / ".usage.json"
    kept = scratch.with_name("kept")
    data.mkdir(exist_ok=True)
    shutil.copytree(data, kept)
    counts = usage.read_bytes() if usage.exists() else None
    yield
    shutil.rmtree(data)
    kept.rename(data)
    usage.unlink(missing_ok=True)
    if counts is not None:
        usage.write_bytes(counts)


def _bulk(folder: str, names: list[str]) -> set[str]:
    return {".git", ".venv", "__pycache__", "node_modules"}.intersection(names)


def _copy(source: str, target: str, largest: int) -> None:
    if Path(source).stat().st_size <= largest:
        shutil.copy2(source, target)
