"""Whether the model can call Switchyard's tools in the terminal, and `switchyard ensure-toolsets`."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from collections.abc import Mapping, Sequence
from typing import Any

from ..console.output import print_json, say
from ..footprint.enabling import is_enabled
from ..hermes import terminal
from ..runtime import tools
from ..runtime.profile import Profile
from ..storage import dig
from .toggles import save

_SELECTED = ("platform_toolsets", "cli")
_DISABLED = ("agent", "disabled_toolsets")
_EVERYTHING = "hermes-cli"  # Hermes's default selection


def add_arguments(profile: Profile, parser: ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true")


def run(profile: Profile, args: Namespace) -> int:
    config = profile.host_config
    ours = sorted({tool.toolset for _, tool in tools.offered(profile).values()})
    added = [toolset for toolset in ours if _why_unselected(config, toolset)]
    changes: dict[tuple[str, ...], object] = {}
    if missing := [toolset for toolset in added if not _is_selected(config, toolset, None)]:
        changes[_SELECTED] = [*_saved(config), *missing]
    if set(added) & set(disabled := names(config, _DISABLED)):
        changes[_DISABLED] = [toolset for toolset in disabled if toolset not in added]
    save(profile, changes)
    if args.json:
        present = [toolset for toolset in ours if toolset not in added]
        print_json(
            {"ok": True, "reason": "updated" if added else "unchanged", "added": added, "already_present": present}
        )
    else:
        say(f"Switched on {', '.join(added)} for new conversations." if added else "Nothing needed changing.")
    return 0


def exposure(profile: Profile, selection: Sequence[str] | None = None) -> dict[str, dict[str, Any]]:
    """Each tool: is it registered, can the model call it, and if not, why. `selection` is Hermes's `--toolsets`."""
    report = {}
    for name, (feature, tool) in tools.offered(profile).items():
        owner = terminal.registered_toolset(name)
        if owner is None:
            owner = tool.toolset if is_enabled(profile.host_config) else ""
        if owner != tool.toolset:
            reason = "owned_by_another_registration" if owner else "not_registered"
        elif not profile.calls.is_live(feature):
            reason = "feature_in_shadow"
        elif not tools.is_available(profile, name):
            reason = "availability_check_failed"
        else:
            reason = _why_unselected(profile.host_config, tool.toolset, selection)
        report[name] = {"registered": owner == tool.toolset, "callable": not reason, "reason": reason or None}
    return report


def names(config: Mapping[str, Any], path: Sequence[str]) -> list[str]:
    value = dig(config, path)
    return [str(name) for name in value] if isinstance(value, list) else []


def _why_unselected(config: Mapping[str, Any], toolset: str, selection: Sequence[str] | None = None) -> str:
    if toolset in names(config, _DISABLED):
        return "toolset_disabled"
    return "" if _is_selected(config, toolset, selection) else "toolset_not_selected"


def _is_selected(config: Mapping[str, Any], toolset: str, selection: Sequence[str] | None) -> bool:
    selected = _saved(config) if selection is None else selection
    if {toolset, "all"} & set(selected):
        return True
    if terminal.is_builtin_toolset(toolset):
        return _EVERYTHING in selected
    # A plugin's toolset is on until `hermes tools` has saved a choice about it.
    return selection is None and toolset not in names(config, ("known_plugin_toolsets", "cli"))


def _saved(config: Mapping[str, Any]) -> list[str]:
    return names(config, _SELECTED) if isinstance(dig(config, _SELECTED), list) else [_EVERYTHING]
