"""Stuck advice and background supervision, against a scripted stand-in for Jev."""

import json
import time
from types import SimpleNamespace

import pytest

from hermes_switchyard import Decision, Feature, Hold, hookimpl

FAILURE = ("terminal", {"command": "deploy"}, {"output": "no such target", "exit_code": 2})
READ = ("read_file", {"path": "a.md"}, {"content": "text"})
EDIT = ("patch", {"path": "a.py"}, {"success": True})


def fail_across_tools(turn, errors):
    tools = ["mcp_private_lookup", "read_file", "terminal"] * len(errors)
    results = (turn.after_tool(tools[n], {"path": f"p{n}"}, {"error": error}) for n, error in enumerate(errors))
    return ["switchyard_advice" in result for result in results]


def eventually(condition):
    give_up = time.monotonic() + 20
    while not (value := condition()) and time.monotonic() < give_up:
        time.sleep(0.01)
    assert value
    return value


@pytest.mark.parametrize(("noul", "advised"), [(0.95, True), (0.6, False)])
def test_jev_is_asked_once_a_turn_whether_the_agent_is_stuck(switchyard, jev, noul, advised):
    host = switchyard(["supervisor"], {"cross_tool_stuck_detection": True}, jev=jev)
    host.prepare()
    jev.answers = {"stuck": noul}
    assert fail_across_tools(host.turn("go"), ["odd failure " * 200] * 6) == [
        False,
        False,
        advised,
        False,
        False,
        False,
    ]
    [request] = jev.requests
    assert [len(error["error"]) <= 500 for error in request["state"]["errors"]] == [True] * 3
    assert "private" not in json.dumps(request)


@pytest.mark.parametrize(
    ("errors", "position"),
    [(["Permission denied"] * 4, 2), (["not found"] * 6, 4)],
    ids=["one obstacle", "long streak"],
)
def test_with_no_key_a_plainly_stuck_agent_is_advised(switchyard, errors, position):
    advised = fail_across_tools(switchyard(["supervisor"], {"cross_tool_stuck_detection": True}).turn("go"), errors)
    assert advised == [number == position for number in range(len(errors))]


@pytest.mark.parametrize(
    ("error", "fault", "sent"),
    [("Welcome. The password is plum tree", None, 0), ("odd failure", "hang", 1)],
    ids=["the kernel refuses to send", "Jev is late"],
)
def test_without_an_answer_the_device_judges_the_streak(switchyard, jev, error, fault, sent):
    host = switchyard(["supervisor"], {"cross_tool_stuck_detection": True}, jev=jev)
    host.prepare()
    jev.fault = fault
    assert fail_across_tools(host.turn("go"), [error] * 6) == [False, False, False, False, True, False]
    deferred, advised = host.receipts("supervisor", "edit_tool_result")
    assert (deferred.outcome, advised.reason) == ("deferred", "long_error_streak")
    assert len(jev.requests) <= sent
    assert fault or deferred.reason == "unbounded_credential"


def test_a_call_held_for_its_manual_is_no_failure(switchyard):
    @hookimpl
    def hold_tool():
        return Decision("held", "manual_needed", Hold("Read the manual first."))

    holder = SimpleNamespace(feature=Feature(summary="Holds every call"), hold_tool=hold_tool)
    settings = {"loop_breaker": True, "cross_tool_stuck_detection": True}
    host = switchyard(["supervisor", "holder"], settings, modules={"holder": holder})
    turn = host.turn("go")
    for name in ["cronjob", "send_message"] * 4:
        held = turn.before_tool(name, {})
        assert held["message"] == "Read the manual first."
        turn.after_tool(name, {}, {"error": held["message"]}, status="blocked")
    assert fail_across_tools(turn, ["not found"] * 4) == [False] * 4
    assert host.receipts("supervisor") == []


@pytest.fixture
def watched(switchyard, jev):
    host = switchyard(["supervisor"], {"background_supervision": True}, jev=jev)
    host.prepare()
    jev.answers = {"intent": "coding", "complexity": 1, "side_effects": 0.5, "terminal": 0.9, "control": "REPLAN"}
    return host


def admitted(host):
    turn = host.turn("fix the build")
    return turn, eventually(lambda: host.receipts("supervisor", "admission"))[0]


def test_confident_disagreement_arrives_once_on_a_later_result(watched, jev):
    turn, admission = admitted(watched)
    assert (admission.outcome, admission.detail["intent"], admission.detail["needs"]) == (
        "watch",
        "coding",
        ["terminal"],
    )
    jev.delay = 0.3
    assert "REPLAN" not in turn.after_tool(*FAILURE)
    eventually(lambda: "REPLAN" in turn.after_tool(*READ))
    assert "REPLAN" not in turn.after_tool(*READ)
    assert len(jev.requests) == 2


def test_a_review_of_a_state_that_has_moved_on_is_dropped(watched, jev):
    turn, _ = admitted(watched)
    jev.delay = 0.5
    turn.after_tool(*FAILURE)
    eventually(lambda: len(jev.requests) == 2)
    jev.answers = {}
    jev.decide = lambda state, *_: "REPLAN" if state["events"][0]["type"] == "failure" else "CONTINUE"
    results = [turn.after_tool(*EDIT)]
    eventually(lambda: results.append(turn.after_tool(*READ)) or watched.receipts("supervisor", "edit_tool_result"))
    assert watched.receipts("supervisor", "edit_tool_result")[0].reason == "state_moved_on"
    assert "REPLAN" not in "".join(results)


def test_a_challenge_that_the_turn_ends_without_still_leaves_a_receipt(watched, jev):
    turn, _ = admitted(watched)
    jev.delay = 0.3
    turn.after_tool(*FAILURE)
    eventually(lambda: len(jev.requests) == 2)
    turn.finish()
    assert eventually(lambda: watched.receipts("supervisor", "review"))[0].reason == "state_moved_on"


def test_small_talk_is_not_watched_unless_the_agent_reports_an_event(watched, jev):
    jev.answers |= {"complexity": 0, "side_effects": 0.0}
    turn, admission = admitted(watched)
    turn.after_tool(*FAILURE)
    result = watched.call_tool("jev_nervous_event", {"type": "decision", "goal": "drop the cache"})
    eventually(lambda: len(jev.requests) == 2)
    assert (admission.outcome, result["forwarded"]) == ("off", True)
    assert jev.requests[1]["state"]["events"] == [{"type": "decision", "goal": "drop the cache"}]


def test_requests_are_capped_and_our_own_tools_trigger_none(watched, jev):
    jev.answers["control"] = "CONTINUE"
    turn, _ = admitted(watched)
    turn.after_tool("jev_decide", {}, {"status": "error"})
    for number in range(1, 8):
        assert len(jev.requests) == number
        turn.after_tool(*FAILURE)
        eventually(lambda number=number: len(watched.receipts("supervisor", "review")) == number)
    assert watched.call_tool("jev_nervous_event", {"type": "decision", "goal": "go on"})["reason"] == "request_cap"


def test_hermes_never_waits_for_a_hanging_jev(watched, jev):
    jev.fault = "hang"
    turn = watched.turn("fix the build")
    assert json.loads(turn.after_tool(*FAILURE)) == FAILURE[2]
    assert watched.receipts("kernel", "request") == []  # the classification is still waiting
