from types import SimpleNamespace

import pytest

from hermes_switchyard_workflows.agent_runs import RunError
from hermes_switchyard_workflows.sessions import Session

CUT_SHORT = {"final_response": "Half done", "turn_exit_reason": "max_iterations_reached(90/90)"}
AGENT = SimpleNamespace(session_id="s", run_conversation=lambda *_, **__: CUT_SHORT)


def test_a_step_that_is_cut_short_fails():
    with pytest.raises(RunError, match="max_agent_iterations") as raised:
        Session(AGENT, "model", [], has_budget=False).ask("Go", None, None)

    assert raised.value.code == "iteration_limit"


def test_a_step_that_spends_the_files_own_budget_gives_its_summary():
    session = Session(AGENT, "model", [], has_budget=True)

    assert (session.ask("Go", None, None), len(session.notes)) == ("Half done", 1)
