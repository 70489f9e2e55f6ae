"""Features that hang, hooks in either order, and hook forms that the kernel cannot call."""

import threading
from types import SimpleNamespace

import pytest

from hermes_switchyard import AddContext, Decision, Replace, hookimpl, only_if
from hermes_switchyard.runtime.time_limit import Spending


@pytest.mark.parametrize("count", [1, 3, 13])
def test_features_that_all_hang_share_one_limit_and_none_is_starved(count):
    names, spent = [str(number) for number in range(count)], Spending()
    for name in names:
        allowed = spent.allowance(name, names, limit=2.0)
        assert allowed >= 1.0 / count
        spent.seconds += allowed
        spent.overran.add(name)
    assert spent.seconds == pytest.approx(2.0)


def test_features_decide_a_turn_side_by_side_and_their_texts_keep_their_order(switchyard, feature):
    both_deciding = threading.Barrier(2)

    def adding(text):
        return feature(decide_turn=lambda: (both_deciding.wait(20), Decision("added", "always", AddContext(text)))[1])

    host = switchyard([], {"feature_timeout_seconds": 20}, modules={"a": adding("one"), "b": adding("two")})
    assert host.turn("hi").context == "one\n\ntwo"


def test_a_feature_is_heard_beside_three_that_hang(switchyard, feature, monkeypatch):
    allowed, allowance, released = [], Spending.allowance, threading.Event()
    monkeypatch.setattr(Spending, "allowance", lambda *args: allowed.append(allowance(*args)) or allowed[-1])
    modules = {name: feature(decide_turn=lambda: released.wait(20)) for name in "abc"}
    modules["d"] = feature(decide_turn=lambda: Decision("added", "always", AddContext("hello")))
    host = switchyard([], {"feature_timeout_seconds": 1}, modules=modules)
    assert host.turn("hi").context == "hello"
    released.set()
    assert max(allowed) <= 1
    assert [receipt.reason for receipt in host.receipts(event="decide_turn")] == ["feature_overran"] * 3 + ["always"]


def test_features_that_take_turns_and_hang_share_one_limit(switchyard, feature, monkeypatch):
    allowed, allowance, released = [], Spending.allowance, threading.Event()
    monkeypatch.setattr(Spending, "allowance", lambda *args: allowed.append(allowance(*args)) or allowed[-1])
    modules = {name: feature(after_turn=lambda: released.wait(20)) for name in "abc"}
    modules["d"] = feature(after_turn=lambda: Decision("noted", "always"))
    host = switchyard([], {"feature_timeout_seconds": 1}, modules=modules)
    host.turn("hi").finish()
    released.set()
    assert sum(allowed) <= 1.001
    assert [receipt.reason for receipt in host.receipts(event="after_turn")] == ["feature_overran"] * 3 + ["always"]


@pytest.mark.parametrize("call_id", ["", "reused"])
@pytest.mark.parametrize(
    "hooks", [("post_tool_call", "transform_tool_result"), ("transform_tool_result", "post_tool_call")]
)
def test_a_result_is_observed_once_unedited_and_before_edits(switchyard, feature, hooks, call_id):
    seen = []
    watcher = feature(
        after_tool=lambda result: seen.append(result.text),
        edit_tool_result=lambda: seen.append("edit") or Decision("cut", "long", Replace("short")),
    )
    host = switchyard(modules={"a": watcher})
    host.turn("go")
    call = {"session_id": "session", "tool_name": "terminal", "args": {"command": "ls"}, "tool_call_id": call_id}
    host.fire("post_tool_call", **call, result="no", status="blocked")
    for text in ("long", "long"):
        for hook in hooks:
            text = host.fire(hook, **call, result=text) or text
    assert seen == ["no", "long", "edit", "long", "edit"]


def wrapping():
    return (yield)


async def waiting(turn):
    pass


@pytest.mark.parametrize(
    ("decide_turn", "named"),
    [
        (hookimpl(wrapper=True)(wrapping), "decide_turn is a wrapper"),
        (hookimpl(hookwrapper=True)(lambda: (yield)), "decide_turn is a wrapper"),
        (hookimpl(waiting), "decide_turn is async"),
        (hookimpl(lambda *, turn: None), "takes turn by keyword"),
        (hookimpl(lambda mesage: None), "mesage"),
        (hookimpl(only_if("swich")(lambda: None)), "swich"),
    ],
)
def test_a_hook_form_that_cannot_be_called_is_refused_by_name(switchyard, decide_turn, named):
    host = switchyard(modules={"odd": SimpleNamespace(decide_turn=decide_turn)})
    fault = host.profile.configuration.features["odd"].fault
    assert (fault.reason, host.turn("hi").context) == ("feature_incompatible", "")
    assert named in fault.message


@pytest.mark.parametrize(("disabled", "context"), [("hermes-switchyard-old", "hello"), ("hermes-switchyard", "")])
def test_only_our_own_id_disables_us(switchyard, feature, disabled, context):
    greeter = feature(decide_turn=lambda: Decision("added", "always", AddContext("hello")))
    assert (
        switchyard(modules={"a": greeter}, config={"plugins": {"disabled": [disabled]}}).turn("hi").context == context
    )
