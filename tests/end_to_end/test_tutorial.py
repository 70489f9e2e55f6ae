"""The tutorial's feature: built from the page's own text, installed from its wheel, and run in real Hermes."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
FILES = dict(
    re.findall(r"`([\w.]+)`:\n\n```\w+\n(.*?)```", (ROOT / "docs/writing-a-feature.md").read_text(), re.DOTALL)
)


@pytest.mark.parametrize("name", ["pyproject.toml", "switchyard_ask_first.py"])
def test_the_tutorial_shows_the_example(name):
    assert FILES[name] == (ROOT / "examples/ask_first" / name).read_text()


def test_the_feature_passes_its_own_test_and_acts_in_hermes(hermes, model, jev, tmp_path):
    project, site = tmp_path / "project", hermes.env["PYTHONPATH"]
    project.mkdir()
    for name, text in FILES.items():
        (project / name).write_text(text)
    subprocess.run(["uv", "build", "-q", "--wheel"], cwd=project, check=True)
    [wheel] = project.glob("dist/*.whl")
    subprocess.run(["uv", "pip", "install", "-q", "--no-deps", "--target", site, wheel], cwd=project, check=True)

    own_test = [sys.executable, "-m", "pytest", "-q", "-p", "hermes_switchyard.testing.fixtures"]
    assert "1 passed" in subprocess.run(own_test, cwd=project, env=hermes.env, capture_output=True, text=True).stdout

    hermes.configure([], jev=jev)
    jev.answers = {"vague": 0.9}
    hermes.chat("fix it")
    assert "Ask one clarifying question" in model.requests[0]["messages"][-1]["content"]
    assert [(receipt.reason, receipt.tier) for receipt in hermes.receipts("ask_first")] == [("vague_request", "jev")]
