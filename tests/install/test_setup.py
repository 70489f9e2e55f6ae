"""What the bootstrap's `setup` decides to install. The installer and the kernel's process are stand-ins."""

import importlib
import json
import subprocess
import sys
from itertools import pairwise
from pathlib import Path
from types import SimpleNamespace

import pytest
import ruamel.yaml

ROOT = Path(__file__).parents[2]
ALL = sorted(path.parent.name for path in ROOT.glob("features/*/pyproject.toml"))
NEW = ["bill", "cache", "prefix"]
RELEASED = [name for name in ALL if name not in NEW]
LOCAL = [name for name in ALL if name != "computer_use"]


@pytest.fixture
def machine(tmp_path, monkeypatch, capsys):
    checkout = tmp_path / "plugins" / "hermes-switchyard"
    checkout.parent.mkdir()
    checkout.symlink_to(ROOT)
    monkeypatch.syspath_prepend(checkout)
    names = ("commands", "gate", "handover", "installation", "package_manager", "setup")
    machine = SimpleNamespace(**{name: importlib.import_module(f"bootstrap.{name}") for name in names})
    machine.hosted, machine.broken, machine.installs, machine.summaries = False, set(), 0, 0

    def install(target, arguments, quiet=False):
        machine.installs += 1
        return machine.broken.isdisjoint(Path(argument).name for argument in arguments)

    def kernel(installed, *words, capture=False):
        machine.hosted = machine.hosted or "typesafe" in words
        code = int(words[-1]) if machine.hosted and "--exit-if-hosted" in words else 0
        machine.summaries += words[0] == "setup" and not code
        return subprocess.CompletedProcess(words, code, json.dumps({"hosting": {"on": machine.hosted}}))

    def run(*words, outdated=False):
        code = machine.commands.run(["setup", "--yes", *words], running=True, problem="Updated." * outdated)
        return code, machine.installation.current().features, capsys.readouterr().out

    def as_released(features, python=machine.installation.PYTHON):
        (machine.installation.PACKAGES / "build-old").mkdir(parents=True)
        machine.installation.Installation("build-old", features, [], python, 0).save()

    monkeypatch.setattr(machine.package_manager, "_install", install)
    monkeypatch.setattr(machine.setup, "_kernel", kernel)
    machine.run, machine.as_released = run, as_released
    yield machine
    for name in [name for name in sys.modules if name.partition(".")[0] == "bootstrap"]:
        del sys.modules[name]


def test_a_command_that_comes_with_setup_says_so(machine, capsys):
    assert machine.commands.run(["try", "thanks"], running=False, problem="Not set up.") == 2
    assert capsys.readouterr().err == "Not set up. Run: hermes switchyard setup\n"


def test_playwright_comes_only_with_hosting_or_by_name(machine):
    _, features, said = machine.run()
    assert (features, "Left out computer_use: it needs Jev" in said) == (LOCAL, True)
    assert machine.run("--provider", "typesafe")[1] == ALL
    machine.hosted = False
    assert machine.run("--features", "computer_use", outdated=True)[1] == ["computer_use"]


def test_choosing_jev_during_setup_adds_what_needs_it_and_sums_up_once(machine):
    machine.hosted = True  # by the time that the questions are over
    assert (machine.run()[:2], machine.installs, machine.summaries) == ((0, ALL), 2, 1)


def test_stopping_hosting_needs_no_install(machine):
    machine.run("--provider", "typesafe")
    machine.hosted = False
    assert (machine.run("--provider", "none")[1], machine.installs) == (ALL, 1)


@pytest.mark.parametrize(("hosted", "expected"), [(True, ALL), (False, LOCAL)])
def test_an_update_brings_the_new_features_and_names_them_once(machine, hosted, expected):
    machine.hosted = hosted
    machine.as_released(RELEASED)
    _, features, said = machine.run(outdated=True)
    assert (features, machine.installs) == (expected, 1)
    assert all(f"New, and installed: {name}." in said for name in NEW)
    assert "CHANGELOG.md" in said
    _, features, said = machine.run(outdated=True)
    assert (features, "New" in said) == (expected, False)


def test_a_chosen_list_stays_and_the_new_features_are_offered(machine):
    machine.as_released(["effort", "routing"])
    _, features, said = machine.run(outdated=True)
    assert features == ["effort", "routing"]
    assert all(f"New, but not on your list: {name}." in said for name in NEW)
    assert machine.run("--features", "all")[1] == LOCAL


def test_what_does_not_fit_is_left_out_until_it_is_asked_for_again(machine):
    machine.broken = {"embeddings"}
    code, features, said = machine.run()
    assert (code, features) == (0, [name for name in LOCAL if name != "embeddings"])
    assert "Left out embeddings: its libraries could not be installed here" in said
    machine.broken, machine.installs = set(), 0
    assert (machine.run()[1], machine.installs) == (features, 0)
    assert machine.run("--features", "all")[1] == LOCAL


@pytest.mark.parametrize("broken", ["kernel", "approvals"])
def test_an_outage_costs_no_feature_that_works(machine, broken):
    machine.as_released(RELEASED)
    machine.broken = {broken}
    assert machine.run(outdated=True)[:2] == (1, RELEASED)


def test_a_gate_that_a_new_python_cannot_have_keeps_asking(machine, switchyard, monkeypatch):
    switchyard(settings={"consequential_tool_gate": True, "features": {"approvals": True}})
    machine.as_released(RELEASED, python="3.10")
    machine.broken = {"approvals"}
    assert "approvals" not in machine.run(outdated=True)[1]

    hooks = {}
    monkeypatch.setattr(machine.handover, "_load_kernel", lambda ctx, installed: (True, ""))
    machine.handover.register(SimpleNamespace(register_hook=hooks.__setitem__, register_cli_command=lambda *_: None))
    assert hooks["pre_tool_call"](tool_name="terminal")["action"] == "approve"


def test_uninstall_needs_no_library_but_one_that_hermes_has(tmp_path):
    checkout = tmp_path / "plugins" / "hermes-switchyard"
    checkout.parent.mkdir()
    checkout.symlink_to(ROOT)
    (libraries := tmp_path / "libraries").mkdir()
    (libraries / "ruamel").symlink_to(Path(ruamel.yaml.__file__).parents[1])
    (tmp_path / "plugin-data/hermes-switchyard/packages/build-broken").mkdir(parents=True)
    (tmp_path / "config.yaml").write_text(
        "plugins: {enabled: [hermes-switchyard]}\ntool_output: {max_bytes: 1200000}\n"
    )
    code = f"""
import sys
sys.path += [{str(checkout)!r}, {str(libraries)!r}]
from bootstrap import commands
sys.exit(commands.run(["uninstall", "--yes"], running=False, problem="Broken."))
"""
    subprocess.run([sys.executable, "-I", "-S", "-c", code], check=True)
    config = (tmp_path / "config.yaml").read_text()
    assert ("enabled: []" in config, "1200000" in config) == (True, False)
    assert not (tmp_path / "plugin-data/hermes-switchyard/packages").exists()


def test_the_choice_of_languages_reaches_the_kernels_setup(machine, monkeypatch):
    asked, kernel = [], machine.setup._kernel
    monkeypatch.setattr(machine.setup, "_kernel", lambda *words, **how: asked.append(words) or kernel(*words, **how))
    assert machine.run("--languages", "all")[0] == 0
    assert any(("--languages", "all") in pairwise(words) for words in asked)
