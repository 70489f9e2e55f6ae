"""The kernel inside real Hermes, driving a probe feature that is installed like any other."""

import json
import time

import pytest

from hermes_switchyard.testing import Use

PROBE = """
from hermes_switchyard import *

feature = Feature(line_pattern="Probe: .*")

@hookimpl
def decide_turn(turn):
    if "unsure" in turn.request:
        finish = lambda reply: Decision("added", "asked", AddContext(f"[noul {reply.noul('sure')}]"))
        return Inquiry({"sure": Noul("Is it?")}, finish, Decision("kept", "unsure"), 100, deadline=0.4)
    return Decision("added", "probe", AddContext(f"[after {turn.previous!r}]"), line="Probe: here")

@hookimpl
def before_request(request):
    if "lower" in request.turn.request:
        return Decision("lowered", "probe", EditRequest({("reasoning_effort",): "minimal"}))
"""


@pytest.fixture
def install(hermes, tmp_path):
    def install(name, source, entry_points=""):
        site = tmp_path / "guard"
        (site / f"{name}.py").write_text(source)
        (site / f"{name}-1.0.dist-info").mkdir()
        (site / f"{name}-1.0.dist-info/METADATA").write_text(f"Name: {name}\nVersion: 1.0\n")
        groups = f"[hermes_switchyard.features]\n{name} = {name}\n{entry_points}"
        (site / f"{name}-1.0.dist-info/entry_points.txt").write_text(groups)

    return install


def test_each_request_starts_with_the_previous_one_and_lines_reach_only_people(hermes, model, install):
    install("probe", PROBE)
    hermes.configure([])
    model.script = [Use("read_file", {"path": "missing.txt"}), "First.", '{"second": true}', "[SILENT]"]

    replies = hermes.converse(["one", "two", "three"], platform="telegram")

    assert replies == ["First.\n\nProbe: here", '{"second": true}', "[SILENT]"]
    for earlier, later in zip(model.requests, model.requests[1:], strict=False):
        assert later["messages"][: len(earlier["messages"])] == earlier["messages"]
        assert later["tools"] == earlier["tools"]
    assert model.requests[-1]["messages"][-1]["content"] == "three\n\n[after 'two']"
    assert "Probe:" not in json.dumps(model.requests)
    assert len(hermes.receipts("kernel", "turn")) == 3


def test_a_refused_edit_is_sent_again_unchanged_and_the_quiet_reply_is_untouched(hermes, model, install):
    install("probe", PROBE)
    hermes.configure([])
    model.respond = lambda request: 400 if request["reasoning_effort"] == "minimal" else "Done."

    assert hermes.chat("lower it").splitlines()[-1] == "Done."

    assert [request["reasoning_effort"] for request in model.requests] == ["minimal", "high"]
    assert hermes.receipts("probe")[-1].reason == "edit_rejected"


def test_a_failing_jev_leaves_the_turn_as_plain_hermes_sends_it(hermes, model, jev, install):
    install("probe", PROBE)
    hermes.configure([], jev=jev)
    faults = iter([None, "hang", None, 500, None, "nonsense", None])

    def next_fault(request):
        jev.fault = next(faults)
        return "Done."

    model.respond = next_fault
    hermes.converse(["warm up", *["unsure"] * 6])

    sent = [request["messages"][-1]["content"] for request in model.requests[1:]]
    assert sent[1::2] == ["unsure"] * 3
    assert "unsure\n\n[noul 0.5]" in sent[::2]
    reasons = [receipt.reason for receipt in hermes.receipts("probe")[2::2]]
    assert reasons == ["deadline_exceeded", "http_500", "invalid_response"]


def test_a_gate_that_cannot_be_imported_stops_a_command_nobody_can_approve(hermes, model, install):
    install("guard", "raise RuntimeError('broken')", "[hermes_switchyard.gates]\nguard_on = guard\n")
    hermes.configure([], {"guard_on": True})
    model.script = [Use("terminal", {"command": "touch ran.txt"})]
    times = []
    model.usage = lambda request: times.append(time.monotonic()) or {}

    hermes.chat("go")

    assert not (hermes.cwd / "ran.txt").exists()
    assert "gate is not working" in model.requests[-1]["messages"][-1]["content"]
    assert times[1] - times[0] < 55  # Hermes's own prompt would wait 60 s for nobody
    assert {receipt.reason for receipt in hermes.receipts("guard")} == {
        "feature_import_failed",
        "gate_unavailable",
    }
