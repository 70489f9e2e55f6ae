"""`setup`, `features`, `status`, `ensure-toolsets` and `test`: what they change, and what they leave alone."""

import io
import os
import re
import shlex
from types import SimpleNamespace
from typing import Literal

import pytest
import yaml
from attrs import frozen

from hermes_switchyard import Check, Decision, Feature, OptIn, Tool, hookimpl, setting
from hermes_switchyard.contract.settings import SETTINGS_PATH
from hermes_switchyard.storage import dig

CONFIG = """\
# my own notes
model:
  default: "mock-1"  # the cheap one

plugins:
  enabled:
    - other  # keep this
"""
LIVE = ("test", "--live", "--public-or-sanitized-data-ack")


@frozen
class Settings:
    finder: bool = setting(False, "")
    finder_root: str = setting("", "")
    breaker: bool = setting(False, "")
    gate: bool = setting(False, "")
    reviewer: bool = setting(False, "")
    reach: Literal["hosted", "local_only"] = setting("hosted", "", if_invalid="local_only")
    patience: float = setting(1.0, "", between=(0, 2))


@hookimpl
def tools():
    yield Tool("find_it", "", {}, lambda kit, call: Decision("found", "ok"))
    yield Tool("ask_it", "", {}, lambda kit, call: Decision("asked", "ok"), available=lambda kit: bool(kit.hosting()))


@hookimpl
def preview_setup(features, settings):
    yield f"With {features} and {settings}."


OPT_INS = [
    OptIn("finder", "Finds files.", "passages", {"finder_root": "Where?"}, {"context.engine": "finder"}),
    OptIn("breaker", "Breaks loops.", title="loop breaker", offer="recommended"),
    OptIn("gate", "Asks first.", "a command", offer="asked"),
    OptIn("reviewer", "Reviews by Jev.", "events", needs_jev=True),
]
MODULES = {
    "alpha": SimpleNamespace(
        feature=Feature("First.", Settings, "the message", OPT_INS), tools=tools, preview_setup=preview_setup
    ),
    "beta": SimpleNamespace(feature=Feature("Second.")),
}


@pytest.fixture
def home(start):
    path = start(modules=MODULES).path
    (path / "config.yaml").write_text(CONFIG)
    return path


@pytest.fixture
def answer(monkeypatch):
    return lambda *lines: monkeypatch.setattr("sys.stdin", io.StringIO("".join(f"{line}\n" for line in lines)))


def config(home, *path):
    return dig(yaml.safe_load((home / "config.yaml").read_text()), path)


def test_yes_only_enables_the_plugin_and_is_repeatable(home, run, monkeypatch):
    monkeypatch.setenv("OPENROUTER_API_KEY", "for-the-main-model")
    for _ in range(2):
        done = run("setup", "--yes")
        assert (home / "config.yaml").read_text() == CONFIG + "    - hermes-switchyard\n"
    assert all(words in done.out for words in ("the message", "Hosting is off", "still off: loop breaker"))
    assert "With [" not in done.out
    assert run("status", "--check").code == 0


def test_three_enters_take_the_recommendation_and_nothing_else(home, run, answer):
    answer("", "", "")
    done = run("setup")
    assert done.out.startswith("With ['alpha', 'beta'] and {'breaker': True}.")
    assert (done.out.count("? "), config(home, *SETTINGS_PATH)) == (3, {"breaker": True})


def test_an_installer_with_more_to_add_gets_its_code_in_place_of_the_summary(start, run, jev):
    start(modules=MODULES, jev=jev)
    done = run("setup", "--yes", "--exit-if-hosted", 75)
    assert (done.code, "Set up." in done.out) == (75, False)
    assert "Set up." in run("setup", "--yes", "--provider", "none", "--exit-if-hosted", 75).out


def test_recommended_asks_nothing(home, run, answer):
    answer("n", "y", "y")
    done = run("setup", "--recommended")
    assert ("With [" in done.out, "? " in done.out, config(home, *SETTINGS_PATH)) == (True, False, {"breaker": True})


@pytest.mark.parametrize("answers", [[], ["no", "", ""]], ids=["nobody to ask", "declined"])
def test_the_recommendation_is_never_taken_unasked(home, run, answer, answers):
    answer(*answers)
    assert (run("setup").code, config(home, *SETTINGS_PATH)) == (0, None)


def test_customising_with_enter_alone_comes_to_the_recommendation(home, run, answer):
    answer("c", *[""] * 5)
    assert (run("setup").code, config(home, *SETTINGS_PATH)) == (0, {"breaker": True})


def test_enter_does_not_undo_what_was_turned_down(home, run, answer):
    answer("customize", "", "", "", "", "n")
    run("setup")
    answer("", "", "")
    run("setup")
    assert config(home, *SETTINGS_PATH) == {"breaker": False}


@pytest.mark.parametrize("jev", [["n"], ["y", "none"], ["y", "typesafe", ""]], ids=["no", "none", "no key"])
def test_what_needs_a_key_is_not_offered_without_one(start, run, answer, jev):
    start(modules={**MODULES, "gamma": SimpleNamespace(feature=Feature("Drives by Jev.", needs_jev=True))})
    answer("c", "", *jev, "alpha")
    done = run("setup")
    assert ("Finds files." in done.out, "by Jev." in done.out) == (True, False)
    assert [feature["state"] for feature in run("features", "--json").json.values()] == ["on", "off", "on"]


def test_a_preview_that_fails_does_not_stop_setup(start, run):
    start(modules={"gamma": SimpleNamespace(preview_setup=hookimpl(lambda: 1 / 0))})
    done = run("setup", "--recommended")
    assert (done.code, "gamma has no preview" in done.err) == (0, True)


@pytest.mark.parametrize(
    ("settings", "acting"),
    [
        ({}, []),
        ({"consequential_tool_gate": True}, ["approvals", "consequential_tool_gate"]),
        ({"consequential_tool_gate": True, "features": {"approvals": "shadow"}}, []),
    ],
)
def test_a_feature_acts_only_through_an_opt_in_that_is_on(switchyard, run, settings, acting):
    switchyard(["approvals"], settings)
    described = run("features", "approvals", "--json").json
    assert described["approvals"]["active"]
    both = {**described, **described["approvals"]["opt_ins"]}
    assert [name for name, one in both.items() if one["acting"]] == acting
    assert bool(re.search(r"approvals +on ", run("status").out)) == bool(acting)


def test_an_opt_in_that_is_on_but_cannot_act_says_why(start, run):
    start({"finder": True, "finder_root": "/notes", "reviewer": True}, MODULES)
    described = run("status", "--json").json["features"]["alpha"]["opt_ins"]
    assert {name: one["idle_because"] for name, one in described.items() if one["on"]} == {
        "finder": "Hermes's context.engine is not finder",
        "reviewer": "it needs Jev",
    }


def test_customise_asks_for_a_provider_a_key_features_and_opt_ins(home, run, answer):
    answer("c", "y", "y", "openruter", "openrouter", "key-for-this-test", "alfa", "alpha", "y", "/notes", "y", "y")
    done = run("setup")
    assert done.out.index("a command") < done.out.index("which provider")
    assert config(home, *SETTINGS_PATH) == {
        "features": {"beta": False},
        "jev_provider": "openrouter",
        "finder": True,
        "finder_root": "/notes",
        **dict.fromkeys(["gate", "breaker", "reviewer"], True),
    }
    assert config(home, "context", "engine") == "finder"
    assert "OPENROUTER_API_KEY=key-for-this-test" in (home / ".env").read_text()
    assert "key-for-this-test" not in done.out + done.err + run("status", "--json").out
    assert run("status", "--json").json["hosting"]["reason"] == "provider_chosen"

    before = (home / "config.yaml").read_text()
    answer()
    assert run("setup").code == 0
    assert (home / "config.yaml").read_text() == before


def test_a_key_piped_to_a_named_provider_is_saved_and_not_shown(home, run, answer):
    answer("key-for-this-test")
    done = run("setup", "--provider", "typesafe")
    assert (done.code, "key-for-this-test" in done.out + done.err) == (0, False)
    assert "TYPESAFE_API_KEY=key-for-this-test" in (home / ".env").read_text()


def test_no_key_is_a_fine_answer(home, run, answer):
    answer("")
    assert run("setup", "--provider", "typesafe").code == 0
    assert config(home, *SETTINGS_PATH) == {"jev_provider": "typesafe"}
    status = run("status", "--json").json
    assert (status["status"], status["hosting"]["on"]) == ("ready", False)
    assert status["warnings"][0]["fix"] == "hermes switchyard setup --provider typesafe"


def test_choosing_no_provider_turns_hosting_off_even_with_a_key(home, run, monkeypatch):
    monkeypatch.setenv("TYPESAFE_API_KEY", "key-for-this-test")
    assert run("status", "--json").json["hosting"]["reason"] == "typesafe_key"
    run("setup", "--provider", "none", "--yes")
    run("setup", "--provider", "typesafe", "--yes")
    assert run("status", "--json").json["hosting"]["reason"] == "ack_required"


@pytest.mark.parametrize(
    "words", ["setup --features alpha,gamma", "setup --key x", "features gamma on", "features beta up"]
)
def test_bad_usage_changes_nothing(home, run, words):
    assert run(*words.split()).code == 2
    assert (home / "config.yaml").read_text() == CONFIG


def test_features_switches_one_and_setup_leaves_it_so(home, run):
    run("features", "alpha", "shadow")
    run("features", "beta", "off")
    run("setup", "--yes")
    assert {name: f["state"] for name, f in run("features", "--json").json.items()} == {
        "alpha": "shadow",
        "beta": "off",
    }
    assert "# the cheap one" in (home / "config.yaml").read_text()


def test_a_plugin_that_is_not_enabled_is_not_ready(home, run):
    assert (run("status").code, run("status", "--check").code) == (0, 1)
    assert "Run: hermes plugins enable hermes-switchyard" in run("status").out
    assert [feature["acting"] for feature in run("features", "--json").json.values()] == [False, False]


def test_unknown_settings_get_a_suggestion_and_those_of_a_feature_that_is_off_do_not(start, run, monkeypatch):
    monkeypatch.setattr("hermes_switchyard.cli.setting_checks.load", MODULES.get)
    start({"jev_provder": "x", "patience": 1, "zzz": 1, "features": {"alpha": False, "betta": True}}, MODULES)
    status = run("status", "--json").json
    assert status["unknown_settings"] == {"jev_provder": "jev_provider", "zzz": None, "features.betta": "features.beta"}
    assert status["status"] == "ready"


@pytest.mark.parametrize(
    ("settings", "fix"),
    [
        ({"jev_provider": "openruter"}, ["set", "jev_provider", "openrouter"]),
        ({"patience": 9}, ["unset", "patience"]),
        ({"reach": "nowhere"}, ["set", "reach", "local_only"]),
        ({"reach": "not hosted"}, ["set", "reach", "local_only"]),
        ({"public_or_sanitized_data_ack": "never"}, ["set", "public_or_sanitized_data_ack", "false"]),
        ({"api_endpoint": "http://example.com/"}, ["unset", "api_endpoint"]),
    ],
)
def test_an_invalid_setting_has_one_command_that_never_widens_what_leaves(start, run, settings, fix):
    start(settings, MODULES)
    done = run("status", "--json", "--check")
    (problem,) = done.json["problems"]
    assert (done.code, shlex.split(problem["fix"].replace(".".join(SETTINGS_PATH) + ".", ""))[2:]) == (1, fix)


def test_a_read_only_home_is_a_problem_with_a_fix(start, run, monkeypatch):
    start(modules=MODULES)
    monkeypatch.setattr("os.access", lambda path, mode: mode != os.W_OK)  # file modes do not stop root
    assert [problem["fix"].split()[0] for problem in run("status", "--json").json["problems"]] == ["chmod"]


def test_features_add_checks_and_one_that_raises_is_named(start, run):
    @hookimpl
    def status():
        yield Check("model", False, "It is missing.", "fetch it")
        raise KeyError

    start(modules={"gamma": SimpleNamespace(status=status)})
    assert [p["fix"] for p in run("status", "--json").json["problems"]] == [
        "fetch it",
        "hermes switchyard features gamma off",
    ]


@pytest.mark.parametrize(
    ("hermes_config", "reason"),
    [
        ({"agent": {"disabled_toolsets": ["web", "hermes_switchyard"]}}, "toolset_disabled"),
        (
            {"platform_toolsets": {"cli": ["web"]}, "known_plugin_toolsets": {"cli": ["hermes_switchyard"]}},
            "toolset_not_selected",
        ),
    ],
)
def test_ensure_toolsets_makes_hidden_tools_callable(start, run, hermes_config, reason, monkeypatch):
    monkeypatch.setattr("hermes_switchyard.hermes.terminal.registered_toolset", lambda tool: "hermes_switchyard")
    host = start(modules=MODULES, config=hermes_config)
    status = run("status", "--json").json
    assert (status["status"], status["tool_exposure"]["find_it"]["reason"]) == ("tools_not_callable", reason)
    assert [run("ensure-toolsets", "--json").json["added"] for _ in range(2)] == [["hermes_switchyard"], []]
    status = run("status", "--json").json
    assert status["status"] == "ready"
    assert {name: tool["callable"] for name, tool in status["tool_exposure"].items()} == {
        "find_it": True,
        "ask_it": False,
    }
    assert "- web" in (host.path / "config.yaml").read_text()


def test_the_live_test_needs_both_flags_and_a_provider(start, run, jev):
    start(jev=jev)
    assert (run(*LIVE[:2]).code, jev.requests) == (2, [])
    done = run(*LIVE)
    assert (done.code, done.json["status"], done.json["request_id"]) == (0, "passed", "stand-in-1")
    start()
    assert (run(*LIVE).code, run(*LIVE).json["reason"]) == (1, "credential_required")


def test_status_sees_a_breaker_that_another_process_opened_and_sends_nothing(start, run, jev):
    start(jev=jev)
    jev.fault = 401
    assert run(*LIVE).json["reason"] == "provider_request_failed"
    status = run("status", "--json").json
    assert (status["breaker"], status["status"], len(jev.requests)) == ("open", "needs_attention", 1)
    jev.fault = None
    run(*LIVE)
    assert run("status", "--json").json["breaker"] == "closed"
