"""Hermes's settings that an opt-in borrows are given back, by whatever route it goes off."""

import io
from types import SimpleNamespace

import pytest
from attrs import frozen

from hermes_switchyard import Feature, OptIn, hookimpl, setting
from hermes_switchyard.contract.settings import SETTINGS_PATH
from hermes_switchyard.hermes import config_file
from hermes_switchyard.runtime import loans

THEIRS = """\
context:
  engine: theirs  # mine

# Plugins
plugins:
  enabled:
    - hermes-switchyard
"""


@frozen
class Settings:
    finder: bool = setting(False, "")


BORROWED = {"context.engine": "finder", "auxiliary.finder.provider": "ours"}
MODULES = {
    "alpha": SimpleNamespace(
        feature=Feature("", Settings, opt_ins=[OptIn("finder", "", hermes_config=BORROWED)]),
        decide_turn=hookimpl(lambda: None),
    )
}


@pytest.fixture
def choose(run, monkeypatch):
    def choose(answer):
        monkeypatch.setattr("sys.stdin", io.StringIO(f"customise\n\n\n{answer}\n"))
        return run("setup")

    return choose


@pytest.fixture
def host(start, choose):
    host = start(modules=MODULES)
    (host.path / "config.yaml").write_text(THEIRS)
    choose("y")
    assert of_hermes(host) == {"context": {"engine": "finder"}, "auxiliary": {"finder": {"provider": "ours"}}}
    return host


def of_hermes(host):
    return {key: value for key, value in config_file.read(host.path).items() if key != "plugins"}


def is_given_back(host):
    return (host.path / "config.yaml").read_text().startswith(THEIRS) and of_hermes(host).keys() == {"context"}


def test_setup_gives_back_and_says_so(host, choose):
    assert "context.engine back to theirs" in choose("n").err
    assert is_given_back(host)


@pytest.mark.parametrize("mode", ["off", "shadow"])
def test_switching_the_feature_gives_back_and_borrows_again(host, run, mode):
    borrowed = of_hermes(host)
    run("features", "alpha", mode)
    assert is_given_back(host)
    run("features", "alpha", "on")
    assert of_hermes(host) == borrowed


@pytest.mark.parametrize("edit", [False, None], ids=["set to false", "deleted"])
def test_editing_the_config_gives_back_at_the_next_turn(host, edit):
    config_file.update(host.path, {(*SETTINGS_PATH, "finder"): edit})
    host.turn("hello")
    assert is_given_back(host)


def test_a_later_choice_of_the_users_stands(host, run):
    config_file.update(host.path, {("context", "engine"): "newer"})
    for mode in ("off", "on", "off"):
        run("features", "alpha", mode)
        assert of_hermes(host)["context"] == {"engine": "newer"}


def test_uninstall_gives_everything_back_and_coming_back_borrows_it_again(host, run):
    borrowed = of_hermes(host)
    assert "put Hermes's context.engine back to theirs" in run("uninstall", "--yes").out
    assert of_hermes(host) == {"context": {"engine": "theirs"}}
    run("setup", "--yes")
    assert of_hermes(host) == borrowed


def test_a_config_that_does_not_parse_loses_nothing(host, run):
    path = host.path / "config.yaml"
    whole = path.read_text()
    path.write_text(whole + "a: [b\n")
    host.turn("hello")
    path.write_text(whole)
    run("features", "alpha", "off")
    assert is_given_back(host)


RELEASED = {
    "tool_output": {"max_bytes": 1_200_000, "max_lines": 99},
    "context": {"engine": "jev"},
    "auxiliary": {"approval": {"provider": "switchyard-approvals"}},
}
OPT_INS = ("repeated_output_compaction", "context_governor", "smart_approval_provider")
MENDED = {"tool_output": {"max_lines": 99}}


@pytest.mark.parametrize(
    ("features", "settings", "left"),
    [
        (["context", "approvals"], dict.fromkeys(OPT_INS, False), MENDED),
        ([], dict.fromkeys(OPT_INS, True), MENDED),
        (["context", "approvals"], dict.fromkeys(OPT_INS, True), RELEASED | MENDED),
        (["context", "approvals"], {}, RELEASED | MENDED),
    ],
    ids=["opt-ins off", "features off", "still on", "chosen by hand"],
)
def test_a_profile_that_the_first_release_set_up_is_mended_as_hermes_starts(switchyard, features, settings, left):
    assert of_hermes(switchyard(features, settings, config=RELEASED)) == left


def test_the_limit_is_mended_only_once(switchyard):
    host = switchyard(config=RELEASED)
    config_file.update(host.path, {("tool_output", "max_bytes"): 1_200_000})
    assert loans.settle(host.profiles.serving()) == []


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("a:\n  b: 1\n\n# About c\nc: 2\n", "\n# About c\nc: 2\n"),
        ("a:\r\n  b:\r\n    1\r\n  # About d\r\n  d: 3\r\n", "a:\r\n  # About d\r\n  d: 3\r\n"),
        ("a: {b: 1, d: 3}\nc: 2\n", "a: {d: 3}\nc: 2\n"),
        ("c: 2\n", "c: 2\n"),
    ],
)
def test_unsetting_keeps_the_rest_of_the_file(tmp_path, before, after):
    (tmp_path / "config.yaml").write_bytes(before.encode())
    config_file.update(tmp_path, {("a", "b"): None})
    assert (tmp_path / "config.yaml").read_bytes() == after.encode()
