"""A published copy of the tree, and a Hermes that has never seen Switchyard. Both need uv and a package index."""

import os
import shutil
import subprocess
import sys
from importlib.metadata import version
from pathlib import Path

import pytest

from hermes_switchyard.testing import Hermes

ROOT = Path(__file__).parents[2]
_FOR_INSTALLERS = ("UV_", "PIP_", "SSL_", "HTTP_", "HTTPS_", "NO_PROXY")


def run(*command, cwd=None):
    done = subprocess.run(command, cwd=cwd, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


class Repository:
    """The working tree as a git repository of its own."""

    def __init__(self, path, files):
        self.path, self.url = path, path.as_uri()
        for name in files:
            (path / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, path / name)
        run("git", "init", "-q", cwd=path)
        self.commit()

    def commit(self):
        run("git", "add", ".", cwd=self.path)
        run("git", "-c", "user.name=test", "-c", "user.email=test@example.com", "commit", "-qm.", cwd=self.path)


@pytest.fixture(scope="session")
def published_files():
    """What `hermes plugins install` would clone."""
    listed = run("git", "ls-files", "-z", "--cached", "--others", "--exclude-standard", cwd=ROOT)
    return [name for name in listed.split("\0") if (ROOT / name).is_file()]


@pytest.fixture
def repository(tmp_path, published_files):
    return Repository(tmp_path / "published", published_files)


@pytest.fixture(scope="session")
def uv():
    return lambda *arguments: run("uv", *map(str, arguments), cwd=ROOT.parent)


@pytest.fixture(scope="session")
def plain_python(tmp_path_factory, uv):
    folder = tmp_path_factory.mktemp("hermes-environment")
    uv("venv", "--python", sys.executable, folder)
    uv("pip", "install", "--python", folder, f"hermes-agent=={version('hermes-agent')}")
    return folder / "bin" / "python"


@pytest.fixture
def plain_hermes(tmp_path, model, plain_python, uv):
    hermes = Hermes(tmp_path, model, plain_python)
    hermes.configure(config={"plugins": {"enabled": []}})
    hermes.env |= {name: value for name, value in os.environ.items() if name.upper().startswith(_FOR_INSTALLERS)}
    hermes.env["UV_CACHE_DIR"] = uv("cache", "dir").strip()
    return hermes
