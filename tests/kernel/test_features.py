import sys
import threading
from typing import Literal

import pytest
from attrs import frozen

from hermes_switchyard import (
    AddContext,
    AskUser,
    Block,
    Decision,
    Embedder,
    Feature,
    VerificationPassed,
    only_if,
    setting,
)
from hermes_switchyard.runtime import features


@frozen
class Settings:
    switch: bool = setting(False, "A switch.")
    mode: Literal["auto", "off"] = setting("auto", "A mode.")
    seconds: float = setting(0.4, "A wait.", between=(0.1, 1.5))
    names: tuple[str, ...] = setting((), "Some names.")
    reach: Literal["hosted", "local"] = setting("hosted", "A privacy setting.", if_invalid="local")


def greet():
    return Decision("added", "always", AddContext("hello"))


@pytest.fixture
def install(tmp_path, monkeypatch):
    """Put a feature's distribution on the path, as an installer would."""

    def install(name, source, requires="", gate=""):
        (tmp_path / f"{name}.py").write_text(source)
        info = tmp_path / f"{name}-1.0.dist-info"
        info.mkdir()
        (info / "METADATA").write_text(
            f"Name: {name}\nVersion: 1.0\nRequires-Dist: hermes-switchyard-kernel{requires}\n"
        )
        gates = f"[hermes_switchyard.gates]\n{gate} = {name}\n" if gate else ""
        (info / "entry_points.txt").write_text(f"[hermes_switchyard.features]\n{name} = {name}\n{gates}")
        monkeypatch.syspath_prepend(tmp_path)
        forget()

    def forget():
        features.entry_points.cache_clear()
        features.load.cache_clear()

    monkeypatch.setattr("stevedore.ExtensionManager.ENTRY_POINT_CACHE", {})
    yield install
    forget()


def test_shadow_decides_and_records_but_changes_nothing(switchyard, feature):
    applied = []
    decision = Decision("added", "always", AddContext("hello"), line="Seen", on_applied=lambda: applied.append(1))
    host = switchyard([], {"features": {"a": "shadow"}}, modules={"a": feature(decide_turn=lambda: decision)})
    turn = host.turn("hi", platform="telegram")
    assert (turn.context, turn.finish("Hi."), applied) == ("", "Hi.", [])
    assert [(receipt.outcome, receipt.shadow) for receipt in host.receipts("a")] == [("added", True)]


def test_a_feature_that_is_off_is_not_imported_and_needs_no_callback(switchyard, install):
    install("dormant", "")
    assert set(switchyard([]).ctx.callbacks) == {"pre_gateway_dispatch"}  # `/switchyard` must know who is asking
    assert "dormant" not in sys.modules


def test_callbacks_are_registered_only_once_a_setting_needs_them(switchyard, feature):
    guard = feature(Feature(settings=Settings), before_tool=only_if("switch")(lambda: Decision("no", "r", Block("No"))))
    host = switchyard(modules={"guard": guard})
    assert set(host.ctx.callbacks) == {"pre_gateway_dispatch", "pre_llm_call", "on_session_end"}
    host.configure([], {"switch": True})
    assert host.turn("hi").before_tool("terminal", {}) == {"action": "block", "message": "No"}


@pytest.mark.parametrize(
    ("decide_turn", "reason"),
    [
        (lambda turn: int(turn.message), "feature_raised"),
        (lambda: sys.exit(1), "feature_raised"),
        (lambda: threading.Event().wait(8), "feature_overran"),
        (lambda: "text", "feature_returned_nonsense"),
        (lambda: Decision("blocked", "wrong_hook", Block("no")), "feature_returned_nonsense"),
        (lambda no_such_argument: None, "feature_incompatible"),
    ],
)
def test_a_faulty_feature_is_named_and_the_others_carry_on(switchyard, feature, caplog, decide_turn, reason):
    modules = {"bad": feature(decide_turn=decide_turn), "good": feature(decide_turn=greet)}
    host = switchyard([], {"feature_timeout_seconds": 1}, modules=modules)
    assert host.turn("private words").context == "hello"
    assert [receipt.reason for receipt in host.receipts("bad")] == [reason]
    assert "private words" not in caplog.text + str(host.receipts())


def test_a_feature_that_needs_another_kernel_says_so(switchyard, install):
    install("futuristic", "raise AssertionError", requires=">=9")
    fault = switchyard(["futuristic"]).profile.configuration.features["futuristic"].fault
    assert fault.reason == "feature_incompatible"
    assert "needs hermes-switchyard-kernel>=9" in fault.message


RAISES = "from hermes_switchyard import hookimpl\n@hookimpl\ndef before_tool(): raise KeyError"


@pytest.mark.parametrize(
    ("name", "source", "settings", "asks"),
    [
        ("unimportable", "import no_such_module", {"guard": True}, True),
        ("raising", RAISES, {"guard": True}, True),
        ("mistyped", "", {"guard": True, "features": {"mistyped": "onn"}}, True),
        ("unchosen", "import no_such_module", {}, False),
        ("shadowed", RAISES, {"guard": True, "features": {"shadowed": "shadow"}}, False),
    ],
)
def test_the_kernel_asks_in_place_of_a_broken_gate(switchyard, install, name, source, settings, asks):
    install(name, source, gate="guard")
    turn = switchyard([name], settings).turn("hi", platform="telegram")
    first, second = (turn.before_tool("terminal", {"command": command}) for command in ("make", "make clean"))
    assert turn.before_tool("read_file", {"path": "a"}) is None
    if asks:
        assert (first["action"], "make" in first["message"]) == ("approve", True)
        assert first["rule_key"] != second["rule_key"]
    else:
        assert first is None


@pytest.mark.parametrize("guard", [True, False])
def test_a_fault_in_the_kernel_does_not_open_a_gate(switchyard, install, monkeypatch, guard):
    install("keeper", "from hermes_switchyard import *\n@hookimpl\ndef before_tool(): pass", gate="guard")
    turn = switchyard(["keeper"], {"guard": guard}).turn("hi", platform="telegram")
    monkeypatch.setattr("hermes_switchyard.hermes.config", lambda: 1 / 0)
    directive = turn.before_tool("terminal", {"command": "make"})
    assert directive["action"] == "approve" if guard else directive is None
    assert turn.before_tool("read_file", {"path": "a"}) is None


def test_a_block_beats_a_question(switchyard, feature):
    modules = {
        "a": feature(before_tool=lambda: Decision("asked", "r", AskUser("Sure?", "key"))),
        "b": feature(before_tool=lambda: Decision("blocked", "r", Block("No"))),
    }
    assert switchyard(modules=modules).turn("hi").before_tool("terminal", {})["action"] == "block"


@pytest.mark.parametrize(
    ("raw", "expected"),
    [
        ({"mode": False, "switch": "Yes", "seconds": "1e0"}, Settings(switch=True, mode="off", seconds=1.0)),
        ({"names": '["a", "b"]'}, Settings(names=("a", "b"))),
        ({"names": "a, b", "mode": None}, Settings(names=("a", "b"))),
        ({"reach": "locl"}, Settings(reach="local")),
    ],
)
def test_settings_are_read_as_hermes_stores_them(switchyard, feature, raw, expected):
    kit = switchyard([], raw, modules={"a": feature(Feature(settings=Settings))}).kit("a")
    assert (kit.settings, kit.active) == (expected, True)


@pytest.mark.parametrize(
    ("raw", "message"),
    [
        ({"mode": "fast"}, "mode must be one of auto, off"),
        ({"seconds": 9}, "seconds must be a number from 0.1 to 1.5"),
        ({"switch": "maybe"}, "switch must be true or false"),
        ({"names": 3}, "names must be a list"),
    ],
)
def test_a_bad_setting_is_named_and_switches_off_only_its_feature(switchyard, feature, raw, message):
    modules = {"a": feature(Feature(settings=Settings), decide_turn=greet), "b": feature(decide_turn=greet)}
    host = switchyard([], raw, modules=modules)
    assert host.turn("hi").context == "hello"
    assert host.profile.configuration.features["a"].fault == ("invalid_setting", message)


def test_features_cooperate_without_knowing_each_other(switchyard, feature):
    heard = []
    modules = {
        "a": feature(services=lambda: {Embedder: "mine"}, on_event=lambda event: heard.append(event)),
        "b": feature(),
    }
    kit = switchyard(modules=modules).kit("b")
    kit.announce(event := VerificationPassed(kit.conversation("session")))
    assert (kit.service(Embedder), kit.service(dict), heard) == ("mine", None, [event])


def test_each_profile_has_its_own_settings_state_and_receipts(switchyard, feature, tmp_path):
    def decide_turn(kit, turn):
        turn.conversation.state(list).append(turn.message)
        return Decision("added", "r", AddContext(f"{kit.settings.mode} {turn.conversation.state(list)}"))

    first = switchyard(modules={"a": feature(Feature(settings=Settings), decide_turn=decide_turn)})
    second = first.other_profile(tmp_path)
    second.configure([], {"mode": "off"})
    assert [first.turn("one").context, second.turn("two").context] == ["auto ['one']", "off ['two']"]
    assert len(first.receipts("a")) == len(second.receipts("a")) == 1
