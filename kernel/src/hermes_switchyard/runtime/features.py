"""Finding features, and importing those that a profile's settings switch on."""

from __future__ import annotations

import inspect
import logging
from collections.abc import Mapping
from functools import cache
from importlib import metadata
from typing import Any, Literal, NamedTuple, cast

import pluggy
from stevedore.named import NamedExtensionManager

from .. import hookspecs
from ..contract import settings
from ..contract.contributions import Feature
from ..contract.settings import KernelSettings, Problem

log = logging.getLogger(__name__)

FEATURES_GROUP = "hermes_switchyard.features"
GATES_GROUP = "hermes_switchyard.gates"
"""Entries `<setting> = <feature's module>`: with that setting on, the kernel asks whenever the feature cannot."""
MODES = ("on", "shadow", "off")
KERNEL_DISTRIBUTION = "hermes-switchyard-kernel"

Mode = Literal["on", "shadow", "off"]


class Fault(NamedTuple):
    reason: str
    message: str


class Installed(NamedTuple):
    """A feature as one profile has it. One that is off, or has a `fault`, gets no calls."""

    name: str
    mode: Mode
    manifest: Feature = Feature()
    settings: Any = None
    problems: tuple[Problem, ...] = ()
    fault: Fault | None = None
    guards: bool = False
    """It is a gate that the user turned on."""

    @property
    def active(self) -> bool:
        return self.mode != "off" and self.fault is None


class Configuration:
    """What one reading of a profile's settings comes to. It is replaced, never changed."""

    def __init__(self, raw: object, extra: Mapping[str, object]) -> None:
        self.raw = raw
        self.values: Mapping[str, Any] = raw if isinstance(raw, Mapping) else {}
        self.settings, self.problems = settings.read(KernelSettings, self.values)
        if raw is not None and not isinstance(raw, Mapping):
            self.problems.append(Problem("settings", "a mapping"))
        self._plugins = pluggy.PluginManager("hermes_switchyard")
        self._plugins.add_hookspecs(hookspecs)
        names = sorted({*entry_points(FEATURES_GROUP), *extra})
        self.features = {name: self._install(name, extra.get(name)) for name in names}
        self._hooks: dict[str, list[pluggy.HookImpl]] = {}

    def implementations(self, hook: str) -> list[pluggy.HookImpl]:
        """The active features' implementations of a hook, by feature name unless marked `tryfirst` or `trylast`."""
        if hook not in self._hooks:
            wanted = filter(self._wanted, getattr(self._plugins.hook, hook).get_hookimpls())
            self._hooks[hook] = sorted(wanted, key=lambda impl: impl.trylast - impl.tryfirst)
        return self._hooks[hook]

    def implementers(self, hook: str) -> set[str]:
        """The active features that have a hook, even if `only_if` has it skipped."""
        return {implementation.plugin_name for implementation in getattr(self._plugins.hook, hook).get_hookimpls()}

    def _wanted(self, implementation: pluggy.HookImpl) -> bool:
        switches = getattr(implementation.function, "only_if", None)
        chosen = self.features[implementation.plugin_name].settings
        return switches is None or any(getattr(chosen, switch) for switch in switches)

    def _install(self, name: str, module: object) -> Installed:
        toggles = self.values.get("features")
        toggle = toggles.get(name) if isinstance(toggles, Mapping) else toggles
        guards = self._guards(name)
        try:
            mode = cast("Mode", settings.choice(True if toggle is None else toggle, MODES))
        except ValueError:
            problem = Problem(f"features.{name}", "one of " + ", ".join(MODES))
            return Installed(
                name, "on", problems=(problem,), fault=Fault("invalid_setting", str(problem)), guards=guards
            )
        feature = Installed(name, mode, guards=guards and mode == "on")
        if mode == "off":
            return feature
        module = module or load(name)
        feature = feature._replace(fault=module) if isinstance(module, Fault) else self._bind(feature, module)
        if feature.fault:
            log.warning("Switchyard feature %s is off: %s", name, feature.fault.message)
        return feature

    def _bind(self, feature: Installed, module: object) -> Installed:
        try:
            manifest = getattr(module, "feature", Feature())
            chosen, problems = settings.read(manifest.settings, self.values) if manifest.settings else (None, [])
            feature = feature._replace(manifest=manifest, settings=chosen, problems=tuple(problems))
            if fatal := [str(problem) for problem in problems if problem.fatal]:
                return feature._replace(fault=Fault("invalid_setting", "; ".join(fatal)))
            self._plugins.register(module, feature.name)
            self._plugins.check_pending()
            for hook in self._plugins.get_hookcallers(module) or ():
                for implementation in hook.get_hookimpls():
                    if implementation.plugin is module and (why := _unsupported(implementation, chosen)):
                        raise TypeError(f"its {hook.name} {why}")
        except Exception as error:
            if self._plugins.has_plugin(feature.name):
                self._plugins.unregister(name=feature.name)
            return feature._replace(fault=Fault("feature_incompatible", f"it does not fit this kernel: {error}"))
        return feature

    def _guards(self, name: str) -> bool:
        """Read without importing the feature. Any value but a clear "off" counts as on."""
        own = entry_points(FEATURES_GROUP).get(name)
        gates = (setting for setting, entry in entry_points(GATES_GROUP).items() if own and entry.value == own.value)
        return any(str(self.values.get(gate)).lower() not in ("none", "false", "off", "no", "0") for gate in gates)


def _unsupported(implementation: pluggy.HookImpl, chosen: object) -> str | None:
    """What pluggy would accept and the kernel cannot call: it calls each feature by itself, on a thread."""
    function = implementation.function
    if implementation.wrapper or implementation.hookwrapper:
        return "is a wrapper, and features cannot wrap one another"
    if inspect.iscoroutinefunction(function) or inspect.isasyncgenfunction(function):
        return "is async, and hooks are plain functions"
    for parameter in inspect.signature(function).parameters.values():
        if parameter.kind is parameter.KEYWORD_ONLY and parameter.default is parameter.empty:
            return f"takes {parameter.name} by keyword only, and hooks are called by position"
    for switch in getattr(function, "only_if", ()):
        if not hasattr(chosen, switch):
            return f"is only_if {switch}, which is not one of its settings"
    return None


@cache
def entry_points(group: str) -> dict[str, metadata.EntryPoint]:
    finder = NamedExtensionManager[object](group, names=[])
    return {entry.name: entry for entry in finder.list_entry_points()}


@cache
def load(name: str) -> object | Fault:
    """A feature's module, or why it cannot be had."""
    errors: list[BaseException] = []
    try:
        if misfit := _misfit(entry_points(FEATURES_GROUP)[name]):
            return misfit
        loaded = NamedExtensionManager[object](
            FEATURES_GROUP,
            [name],
            on_load_failure_callback=lambda manager, entry, error: errors.append(error),
            on_missing_entrypoints_callback=None,
        )
        if not errors:
            return loaded[name].plugin
    except (Exception, SystemExit) as error:  # stevedore lets a failed assertion and `sys.exit` through
        errors.append(error)
    log.debug("Importing feature %s failed", name, exc_info=errors[0])
    return Fault("feature_import_failed", f"importing it raised {type(errors[0]).__name__}: {errors[0]}")


def _misfit(entry: metadata.EntryPoint) -> Fault | None:
    """Installers can be told to ignore requirements, and upgrading the kernel alone only warns."""
    from .. import __version__

    package = entry.module.partition(".")[0]
    distribution = entry.dist or next(iter(metadata.distributions(name=package)), None)
    for requirement in (distribution and distribution.requires) or ():
        before, found, versions = requirement.partition(";")[0].replace("_", "-").partition(KERNEL_DISTRIBUTION)
        versions = versions.rpartition("]")[2]  # after any extras
        if found and not before and "@" not in versions and not _admits(versions.strip(" ()"), __version__):
            needs = f"it needs {KERNEL_DISTRIBUTION}{versions}, but {__version__} is installed"
            return Fault("feature_incompatible", f"{needs}: install both from the same revision")
    return None


def _admits(versions: str, version: str) -> bool:
    major, minor = version.split(".")[:2]
    if set(versions.split(",")) == {f">={major}.{minor}", f"<{major}.{int(minor) + 1}"}:
        return True  # the usual case, which spares every Hermes start 10 ms of importing
    from packaging.specifiers import SpecifierSet

    return version in SpecifierSet(versions)
