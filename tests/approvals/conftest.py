import runpy
from pathlib import Path
from types import SimpleNamespace

import pytest


@pytest.fixture(scope="session")
def workspace():
    return SimpleNamespace(**runpy.run_path(str(Path(__file__).with_name("workspace.py"))))


@pytest.fixture(scope="session")
def built(workspace, tmp_path_factory):
    return workspace.build(tmp_path_factory.mktemp("home").resolve())


@pytest.fixture(autouse=True)
def patient(monkeypatch):
    """A busy machine must not turn a look into no evidence."""
    monkeypatch.setattr("hermes_switchyard_approvals.evidence.site.LOOK_SECONDS", 30)


def _enter(project, monkeypatch):
    monkeypatch.setenv("HOME", str(project.parent))
    monkeypatch.setenv("TERMINAL_CWD", str(project))
    for name in ("DOCKER_HOST", "DOCKER_CONTEXT", "DOCKER_CONFIG"):
        monkeypatch.delenv(name, raising=False)
    return project


@pytest.fixture
def shop(built, monkeypatch):
    """The project, shared by the tests that leave it as it is."""
    return _enter(built, monkeypatch)


@pytest.fixture
def own_shop(workspace, tmp_path, monkeypatch):
    return _enter(workspace.build(tmp_path.resolve() / "me"), monkeypatch)
