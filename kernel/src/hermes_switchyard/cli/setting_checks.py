"""Settings that are invalid or unknown, each with a suggestion and the command that applies it."""

from __future__ import annotations

import difflib
import shlex
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, Literal, get_args, get_origin, get_type_hints

import attrs

from ..contract.contributions import Check, Feature
from ..contract.settings import SETTINGS_PATH, KernelSettings, Problem
from ..runtime.features import MODES, Configuration, load
from ..storage import dig


def invalid(configuration: Configuration) -> Iterator[Check]:
    owners = [(KernelSettings, configuration.problems)]
    for cls, problems in (*owners, *((f.manifest.settings, f.problems) for f in configuration.features.values())):
        for problem in problems:
            typed = str(dig(configuration.values, problem.setting.split(".")))
            yield Check(problem.setting, False, f"{problem}.", _repair(cls, problem, typed))


def unknown(configuration: Configuration) -> Iterator[tuple[Check, str | None]]:
    """Each with the known name that it is closest to."""
    features = configuration.features
    known = {"features", *_fields(KernelSettings)}
    known.update(name for feature in features.values() for name in _fields(feature.manifest.settings))
    if configuration.values.keys() - known:  # only then is it worth importing features that are off
        manifests = (getattr(load(name), "feature", Feature()) for name in features if features[name].mode == "off")
        known.update(name for manifest in manifests for name in _fields(manifest.settings))
    toggles = configuration.values.get("features")
    toggled = [f"features.{name}" for name in toggles] if isinstance(toggles, Mapping) else []
    known.update(f"features.{name}" for name in features)
    for name in (*map(str, configuration.values), *toggled):
        if name not in known:
            meant = _closest(name, (other for other in known if ("." in other) == ("." in name)), 0.75)
            hint = f"Did you mean {meant}?" if meant else "It is ignored."
            yield Check(name, False, f"No installed feature knows the setting {name}. {hint}", unset(name)), meant


def unset(name: str) -> str:
    return f"hermes config unset {shlex.quote('.'.join([*SETTINGS_PATH, name]))}"


def _assign(name: str, value: str) -> str:
    return f"hermes config set {'.'.join([*SETTINGS_PATH, name])} {value}"


def _repair(cls: type | None, problem: Problem, typed: str) -> str:
    name = problem.setting
    if name == "settings":
        return "hermes config edit"
    if name.startswith("features."):
        return f"hermes switchyard features {name.partition('.')[2]} {_closest(typed, MODES) or 'on'}"
    # No guess, and no return to the default, may undo what the user meant to keep on the device.
    local = False if name == "public_or_sanitized_data_ack" else _fields(cls)[name].metadata.get("if_invalid")
    if isinstance(local, str | bool) and local != "":
        return _assign(name, str(local).lower())
    kind = get_type_hints(cls)[name]
    options = get_args(kind) if get_origin(kind) is Literal else ("true", "false") if kind is bool else ()
    meant = _closest(typed, options)
    return _assign(name, meant) if meant else unset(name)


def _fields(cls: Any) -> Mapping[str, attrs.Attribute[Any]]:
    return attrs.fields_dict(cls) if cls else {}


def _closest(word: str, options: Iterable[str], cutoff: float = 0.6) -> str | None:
    return next(iter(difflib.get_close_matches(word.lower()[:200], options, 1, cutoff)), None)
