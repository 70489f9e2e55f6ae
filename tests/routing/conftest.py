import shutil
import sys

import pytest

from hermes_switchyard_routing.trial import SAMPLES


@pytest.fixture
def routed(switchyard):
    """Start a host that has the sample skills."""

    def start(settings=None, *, features=("routing",), **options):
        host = switchyard(features, settings, **options)
        shutil.copytree(SAMPLES, host.path / "skills", dirs_exist_ok=True)
        host.prepare()
        return host

    return start


@pytest.fixture
def decided():
    """The outcome and reason of a host's latest turn."""

    def latest(host):
        receipt = host.receipts("routing", "decide_turn")[-1]
        return receipt.outcome, receipt.reason

    return latest


@pytest.fixture(autouse=True)
def no_earlier_agent(monkeypatch):
    """Hermes keeps the last agent's tools in a global, which another test's agent may have set."""
    if model_tools := sys.modules.get("model_tools"):
        monkeypatch.setattr(model_tools, "_last_resolved_tool_names", [])
