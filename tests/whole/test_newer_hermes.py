"""A host double that behaves as newer Hermes does: worker threads, stored reply lines, strict hooks, moved modules."""

import contextvars
import json
import re
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from hermes_switchyard import find_in_hermes
from hermes_switchyard.hooks import tool_use
from hermes_switchyard.testing import Host

DESTROY = {"command": "terraform destroy -auto-approve"}


class NewerHost(Host):
    def fire(self, hook, **event):
        with ThreadPoolExecutor(1) as worker:
            call = worker.submit(contextvars.copy_context().run, super().fire, hook, **event, a_new_keyword=True)
        if hook == "pre_tool_call" and call.exception():
            return {"action": "block", "message": "a hook raised"}
        return call.result()


@pytest.fixture
def newer(tmp_path, furnish):
    host = furnish(NewerHost(tmp_path), tool_shaping=False)
    host.start()
    host.prepare()
    yield host
    host.close()


def test_a_stored_line_never_reaches_the_model_and_each_request_extends_the_last(newer, faults):
    requests = []
    for message in ("thanks", "merge these two PDF files with qpdf", "In notes.md, find the retry limit"):
        turn = newer.turn(message, platform="telegram")
        requests.append(turn.request())
        turn.history[-1]["content"] = turn.finish("Done.")

    assert "Reasoning: high→low" in turn.history[1]["content"]
    assert "Reasoning:" not in json.dumps(requests)
    assert requests[0]["reasoning_effort"] == "low"
    assert requests[2]["messages"][:3] == requests[1]["messages"]
    assert "at most 7 times" in turn.context
    assert faults(newer) == []


def test_a_fault_in_the_kernel_does_not_block_a_harmless_tool(newer, monkeypatch, caplog):
    turn = newer.turn("look around", platform="telegram")
    monkeypatch.setattr(tool_use, "find", None)
    assert turn.before_tool("read_file", {"path": "a"}) is None
    caplog.clear()


def forget_what_hermes_has():
    find_in_hermes.cache_clear()
    adapters = [module for name, module in list(sys.modules.items()) if re.match(r"hermes_switchyard.*hermes\b", name)]
    for member in (member for adapter in adapters for member in vars(adapter).values()):
        getattr(member, "cache_clear", bool)()


@pytest.fixture
def moved_modules(newer):
    with pytest.MonkeyPatch.context() as patch:
        for module in ("agent.redact", "agent.secret_scope", "tools.approval", "tools.skills_guard"):
            patch.setitem(sys.modules, module, None)
        forget_what_hermes_has()
        yield
    forget_what_hermes_has()


@pytest.mark.usefixtures("moved_modules")
def test_moved_modules_mean_staying_local_and_still_asking(newer, jev, furnish):
    furnish(newer, jev)

    turn = newer.turn("something about a pdf, maybe the scans", platform="telegram")

    assert "pdf" in turn.context
    assert turn.before_tool("terminal", DESTROY)["action"] == "approve"
    assert turn.before_tool("terminal", {"command": "ls"}) is None
    assert jev.requests == []
