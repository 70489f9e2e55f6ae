"""pytest fixtures. Load them with `-p hermes_switchyard.testing.fixtures`."""

from __future__ import annotations

import importlib
import pkgutil
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import ExitStack, suppress
from functools import cache
from pathlib import Path
from typing import Any

import pytest

from ..contract.endpoint import ENDPOINT_KEY
from ..egress.jev.providers import PROVIDERS
from ..runtime.features import FEATURES_GROUP, entry_points
from . import FakeJev, FakeModel, FakeProvider, Hermes, Host


@pytest.fixture
def jev() -> Iterator[FakeJev]:
    with FakeJev() as server:
        yield server


@pytest.fixture
def model() -> Iterator[FakeModel]:
    with FakeModel() as server:
        yield server


@pytest.fixture
def hermes(tmp_path: Path, model: FakeModel) -> Hermes:
    """Real Hermes, talking to `model`."""
    return Hermes(tmp_path, model)


@pytest.fixture
def provider(hermes: Hermes) -> Iterator[Callable[..., FakeProvider]]:
    """`provider("anthropic")`, before `hermes.configure`, points `hermes` at a strict provider and gives it.

    Hermes recovers from some refusals without a word, so the test fails if any are left in `refusals`.
    """
    servers: list[FakeProvider] = []

    def start(*arguments: Any, **options: Any) -> FakeProvider:
        servers.append(started.enter_context(FakeProvider(*arguments, **options)))
        hermes.talk_to(servers[-1])
        return servers[-1]

    with ExitStack() as started:
        yield start
    assert not [refusal for server in servers for refusal in server.refusals]


@pytest.fixture
def switchyard(
    tmp_path_factory: pytest.TempPathFactory, monkeypatch: pytest.MonkeyPatch
) -> Iterator[Callable[..., Host]]:
    """`switchyard(["effort"], {"setting": 1}, jev=jev)` starts the kernel in a scratch home and gives its `Host`."""
    for variable in (ENDPOINT_KEY, *(provider.key_variable for provider in PROVIDERS.values())):
        monkeypatch.delenv(variable, raising=False)

    def start(
        features: Iterable[str] | None = (),
        settings: Mapping[str, Any] | None = None,
        *,
        jev: FakeJev | None = None,
        config: Mapping[str, Any] | None = None,
        modules: Mapping[str, object] | None = None,
    ) -> Host:
        host = Host(tmp_path_factory.mktemp("hermes-home"), modules)
        monkeypatch.setenv("HERMES_HOME", str(host.path))
        host.configure(features, settings, jev=jev, config=config)
        host.start()
        for name, feature in host.profile.configuration.features.items():
            if feature.active and name not in (modules or {}):
                _import_whole(name)
        started.callback(host.close)
        return host

    with ExitStack() as started:
        yield start


@cache
def _import_whole(feature: str) -> None:
    """Features import lazily. Doing it beforehand keeps a test's first hook within the shipped time limit."""
    package = importlib.import_module(entry_points(FEATURES_GROUP)[feature].module.partition(".")[0])
    for module in pkgutil.walk_packages(getattr(package, "__path__", []), f"{package.__name__}."):
        if not module.name.endswith("__main__"):
            with suppress(ImportError):  # the test that needs it will say so
                importlib.import_module(module.name)
