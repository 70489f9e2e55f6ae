"""Fitted weights that ship with a feature. They name their inputs, so code and weights cannot drift apart unseen."""

from __future__ import annotations

import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

Inputs = Mapping[str, Sequence[str]]
"""For each part of a model, the names of what it reads, in order."""


class WeightsError(ValueError):
    """The weights were fitted for other code than is running."""


def read_weights(path: Path, *, version: int, inputs: Inputs) -> dict[str, Any]:
    """What `write_weights` was given as `fitted`."""
    stored: dict[str, Any] = json.loads(path.read_text(encoding="utf-8"))
    if (found := stored.pop("version", None)) != version:
        raise WeightsError(f"{path} is in format {found}, not {version}: fit it again")
    named = stored.pop("inputs", {})
    for part in sorted({*inputs, *named}):
        wanted, fitted = list(inputs.get(part, ())), named.get(part, [])
        if wanted != fitted:
            difference = ", ".join(sorted(set(wanted) ^ set(fitted))) or "their order"
            raise WeightsError(f"{path} was fitted to other {part} ({difference}): fit it again")
    return stored


def write_weights(path: Path, fitted: Mapping[str, Any], *, version: int, inputs: Inputs) -> None:
    """One line for each top-level key, so that a diff shows which part was refitted."""
    stored = {"version": version, "inputs": inputs, **fitted}
    compact = json.JSONEncoder(separators=(",", ":"), ensure_ascii=False).encode
    lines = (f"{compact(key)}:{compact(value)}" for key, value in stored.items())
    path.write_text("{\n" + ",\n".join(lines) + "\n}\n", encoding="utf-8")
