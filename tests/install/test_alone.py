"""Each feature's wheel beside the kernel's, with nothing that the two do not declare."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
FEATURES = sorted(path.parent.name for path in ROOT.glob("features/*/pyproject.toml"))
IMPORT_EVERYTHING = """
import importlib, pkgutil, sys
package = importlib.import_module(sys.argv[1])
for module in pkgutil.walk_packages(package.__path__, package.__name__ + "."):
    try:
        importlib.import_module(module.name)
    except ModuleNotFoundError as error:
        assert error.name in ("agent", "hermes_cli", "run_agent", "tools"), error  # Hermes itself is not here
"""


@pytest.fixture(scope="session")
def wheels(tmp_path_factory, uv):
    folder = tmp_path_factory.mktemp("wheels")
    uv("build", "--project", ROOT, "--all-packages", "--wheel", "--out-dir", folder)
    return lambda name: next(folder.glob(f"hermes_switchyard_{name}-*.whl"))


@pytest.mark.parametrize("feature", FEATURES)
def test_a_feature_works_with_only_the_kernel(feature, wheels, uv, tmp_path):
    programs = tmp_path / "environment" / "bin"
    uv("venv", "--python", sys.executable, programs.parent)
    uv("pip", "install", "--python", programs.parent, wheels("kernel"), wheels(feature))
    env = os.environ | {"HERMES_HOME": str(tmp_path / "home")}

    def run(program, *arguments):
        done = subprocess.run([programs / program, *arguments], env=env, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    run("python", "-c", IMPORT_EVERYTHING, f"hermes_switchyard_{feature}")
    trial = json.loads(run("switchyard", "try", "--json", "turn this scanned PDF into text"))
    assert [decision for decision in trial["decisions"] if decision["outcome"] == "failed"] == []
    assert list(json.loads(run("switchyard", "status", "--json"))["features"]) == [feature]
