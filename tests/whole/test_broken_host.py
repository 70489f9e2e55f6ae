"""What no real host can be made to show: a fault in the kernel's own hook, and Hermes's modules gone."""

import re
import sys

import pytest

from hermes_switchyard import find_in_hermes
from hermes_switchyard.hooks import tool_use

DESTROY = {"command": "terraform destroy -auto-approve"}


@pytest.fixture
def host(switchyard, furnish):
    host = furnish(switchyard(None), tool_shaping=False)
    host.prepare()
    return host


def test_a_fault_in_the_kernel_does_not_block_a_harmless_tool(host, monkeypatch, caplog):
    turn = host.turn("look around", platform="telegram")
    monkeypatch.setattr(tool_use, "find", None)
    assert turn.before_tool("read_file", {"path": "a"}) is None
    caplog.clear()


def forget_what_hermes_has():
    find_in_hermes.cache_clear()
    adapters = [module for name, module in list(sys.modules.items()) if re.match(r"hermes_switchyard.*hermes\b", name)]
    for member in (member for adapter in adapters for member in vars(adapter).values()):
        getattr(member, "cache_clear", bool)()


@pytest.fixture
def moved_modules(host):
    with pytest.MonkeyPatch.context() as patch:
        for module in ("agent.redact", "agent.secret_scope", "tools.approval", "tools.skills_guard"):
            patch.setitem(sys.modules, module, None)
        forget_what_hermes_has()
        yield
    forget_what_hermes_has()


@pytest.mark.usefixtures("moved_modules")
def test_moved_modules_mean_staying_local_and_still_asking(host, jev, furnish):
    furnish(host, jev)

    turn = host.turn("something about a pdf, maybe the scans", platform="telegram")

    assert "pdf" in turn.context
    assert turn.before_tool("terminal", DESTROY)["action"] == "approve"
    assert turn.before_tool("terminal", {"command": "ls"}) is None
    assert jev.requests == []
