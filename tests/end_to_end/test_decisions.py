"""The decision tools, called by a scripted model through real Hermes, and what all tool schemas cost."""

import json
from contextlib import closing

import pytest
from hermes_state import SessionDB

from hermes_switchyard.hermes import config_file
from hermes_switchyard.testing import Use

ASKED = {"state": {"tests": "12 passed"}, "instructions": "Is the work done?"}
MODEL = {"id": "small", "description": "Good at summaries", "approved": True, "cost": 1}
REGISTRY = {
    "approved_model_registry": [{**MODEL, "provider": "acme", "model": "acme/small", "account": "team"}],
    "approved_model_registry_version": "1",
    "approved_model_registry_valid_until": "2999-01-01T00:00:00Z",
}
# Each tool's arguments, the field of its result to check, and its value with Jev working and failing.
CALLS = {
    "jev_assess": (
        {"state": "12 passed", "questions": {"done": {"type": "noul", "instructions": "Done?"}}},
        "answers",
        {"done": {"type": "noul", "noul": 0.9}},
        None,
    ),
    "jev_decide": ({**ASKED, "choices": ["ship", "wait"]}, "value", "wait", None),
    "jev_rank": ({**ASKED, "items": {"a": "First", "b": "Second"}}, "value", "b", None),
    "jev_verify": (ASKED, "value", "PASS", None),
    "jev_model_route": ({"task": "Summarize", "candidates": [MODEL]}, "selected", "small", None),
    "jev_model_route_approved": ({"task": "Summarize"}, "status", "selected", "provider_unavailable"),
    "jev_session_search_rerank": ({"query": "postgres"}, "status", "selected", "fail_open"),
    "jev_stats": ({}, "section", "summary", "summary"),
}


def use_tools(hermes, model, uses):
    model.script = [uses, "Done."]
    hermes.converse(["Use the tools"], enabled_toolsets=["hermes_switchyard", "skills"], tool_delay=0)
    results = (message["content"] for message in model.requests[-1]["messages"] if message["role"] == "tool")
    return [json.JSONDecoder().raw_decode(result)[0] for result in results]  # Hermes may add a warning


@pytest.fixture
def hosted(hermes, jev):
    hermes.configure(["decisions"], REGISTRY, jev=jev)
    with closing(SessionDB(hermes.path / "state.db")) as db:
        for session in ("monday", "tuesday"):
            db.create_session(session, "cli")
            db.append_message(session, "user", f"Upgrade Postgres on {session}")
    return hermes


def test_each_tool_answers_good_input_and_names_the_field_in_bad_input(hosted, model, jev):
    jev.decide = lambda state, name, question: 0.9 if question["type"] == "noul" else list(question["criteria"])[-1]
    good = [Use(tool, args) for tool, (args, *_) in CALLS.items()]
    bad = [Use(tool, {**args, "deadline_seconds": -1}) for tool, args in good]

    *results, skill = use_tools(
        hosted, model, [*good, *bad, Use("skill_view", {"name": "hermes-switchyard:decisions"})]
    )

    receipts = {receipt.id: receipt for receipt in hosted.receipts("decisions")}
    for (tool, (_, field, value, _)), result in zip(CALLS.items(), results[:8], strict=True):
        assert result[field] == value
        assert receipts[result["receipt_id"]].event == tool
        assert (result["tier"], result["model"]) == (
            ("device", None) if tool == "jev_stats" else ("jev", "jev-stand-in")
        )
    assert [result["error"]["code"] for result in results[8:]] == ["invalid_request"] * 8
    assert all("deadline_seconds" in result["error"]["reason"] for result in results[8:])
    assert len(jev.requests) == 7
    assert "# Decision tools" in skill["content"]


def test_each_tool_reports_a_failing_jev_and_the_turn_goes_on(hosted, model, jev):
    jev.fault = 500

    results = use_tools(hosted, model, [Use(tool, args) for tool, (args, *_) in CALLS.items()])

    for (_, field, _, value), result in zip(CALLS.values(), results, strict=True):
        assert result.get(field) == value
        assert value or result["error"]["code"] == "execution_failed"
    assert not model.script


def schemas_sent(hermes, model):
    """The size of each of Switchyard's schemas in a request, with its wrapper and a space after each separator."""
    config_file.update(hermes.path, {("tools", "tool_search", "enabled"): "off"})  # or newer Hermes defers them
    hermes.chat("Plan the migration of our billing database")
    tools = {tool["function"]["name"]: tool for tool in model.requests[0]["tools"]}
    return {name: len(json.dumps(tool)) + 2 for name, tool in tools.items() if name.startswith(("jev_", "switchyard"))}


def test_with_default_settings_and_no_key_all_schemas_stay_under_1500_characters(hermes, model):
    hermes.configure()
    sizes = schemas_sent(hermes, model)
    assert sizes.keys() & CALLS.keys() == {"jev_session_search_rerank", "jev_stats"}
    assert sum(sizes.values()) < 1_500, sizes


def test_with_everything_on_all_schemas_stay_under_6000_characters(hermes, model, jev):
    hermes.configure_everything({"evidence_finder_root": str(hermes.cwd), **REGISTRY}, jev=jev)
    sizes = schemas_sent(hermes, model)
    assert sizes.keys() >= {*CALLS, "jev_computer_use", "jev_context_rehydrate", "jev_nervous_event"}
    assert sizes["jev_computer_use"] <= 1_102
    assert sum(sizes.values()) < 6_000, sizes
