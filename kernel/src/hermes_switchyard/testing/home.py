"""A scratch Hermes home with only the named features switched on."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping
from functools import reduce
from pathlib import Path
from typing import Any, cast

import yaml

from ..contract.receipt import Receipt
from ..contract.settings import PLUGIN_ID
from ..receipts.queries import latest
from ..runtime.features import FEATURES_GROUP, Configuration, entry_points
from .jev_server import FakeJev


class Home:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.base_config: dict[str, Any] = {}
        path.mkdir(parents=True, exist_ok=True)

    def configure(
        self,
        features: Iterable[str] | None = None,
        settings: Mapping[str, Any] | None = None,
        *,
        jev: FakeJev | None = None,
        config: Mapping[str, Any] | None = None,
    ) -> None:
        """Write `config.yaml`. With no `features`, all are on. `jev` turns hosting on; `config` is Hermes's own."""
        unwanted = () if features is None else entry_points(FEATURES_GROUP).keys() - set(features)
        ours: dict[str, Any] = {"features": dict.fromkeys(sorted(unwanted), False)}
        if jev:
            ours["api_endpoint"] = jev.url
        if seconds := os.environ.get("SWITCHYARD_TEST_TIMEOUT"):  # for a debugger, or a machine under other load
            ours["feature_timeout_seconds"] = float(seconds)
        plugins = {
            "enabled": [PLUGIN_ID],
            "entries": {PLUGIN_ID: {"settings": _merged(ours, settings or {})}},
        }
        whole = _merged({**self.base_config, "plugins": plugins}, config or {})
        (self.path / "config.yaml").write_text(yaml.safe_dump(whole), encoding="utf-8")

    def configure_everything(self, settings: Mapping[str, Any] | None = None, *, jev: FakeJev | None = None) -> None:
        """Every installed feature, with every opt-in that `setup` offers. `settings` gives what those need."""
        opt_ins = [opt_in for feature in Configuration({}, {}).features.values() for opt_in in feature.manifest.opt_ins]
        config: dict[str, Any] = {}
        for path, value in (item for opt_in in opt_ins for item in opt_in.hermes_config.items()):
            config = _merged(
                config, reduce(lambda inner, key: {key: inner}, reversed(path.split(".")), cast(Any, value))
            )
        self.configure(
            None, {opt_in.setting: True for opt_in in opt_ins} | dict(settings or {}), jev=jev, config=config
        )

    def add_skill(self, name: str, description: str, body: str = "", **front_matter: object) -> Path:
        path = self.path / "skills" / name / "SKILL.md"
        path.parent.mkdir(parents=True, exist_ok=True)
        head = yaml.safe_dump({"name": name, "description": description, **front_matter}, allow_unicode=True)
        path.write_text(f"---\n{head}---\n\n{body}\n", encoding="utf-8")
        return path

    def receipts(self, feature: str | None = None, event: str | None = None) -> list[Receipt]:
        """Oldest first."""
        return latest(self.path / "plugin-data" / PLUGIN_ID, last=10**6, feature=feature, event=event)


def _merged(base: Mapping[str, Any], changes: Mapping[str, Any]) -> dict[str, Any]:
    merged = dict(base)
    for key, value in changes.items():
        nested = isinstance(value, Mapping) and isinstance(base.get(key), Mapping)
        merged[key] = _merged(base[key], value) if nested else value
    return merged
