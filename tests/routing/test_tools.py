import json

import pytest

CANDIDATES = [
    {"name": "refunds", "description": "Refund a customer's payment."},
    {"name": "shipping", "description": "Print shipping labels for parcels."},
]


def test_select_uses_the_catalog_with_no_key_and_loads_nothing(routed):
    host = routed()
    result = host.call_tool("jev_skill_select", {"task": "turn this scanned PDF into text"})
    assert (result["status"], result["selected"], result["tier"]) == ("selected", "scanned-documents", "device")
    assert "ocrmypdf" not in json.dumps(result)
    assert host.call_tool("jev_skill_select", {"task": "what is the capital of Peru"})["status"] == "abstained"


def test_select_keeps_to_the_candidates_given(routed):
    host = routed()
    result = host.call_tool("jev_skill_select", {"task": "print a shipping label", "candidates": CANDIDATES})
    assert (result["selected"], result["candidate_count"]) == ("shipping", 2)
    result = host.call_tool("jev_skill_select", {"task": "ocr this scanned PDF", "candidates": ["trip-planning"]})
    assert (result["selected"], list(result["probabilities"])) == (None, ["trip-planning"])


def test_select_many_finds_a_skill_for_each_step(routed):
    host, task = routed(), "extract the text from these scanned PDFs, then write the release notes from git history"
    assert set(host.call_tool("jev_skill_select_many", {"task": task})["selected"]) == {
        "scanned-documents",
        "release-notes",
    }
    assert len(host.call_tool("jev_skill_select_many", {"task": task, "max_selections": 1})["selected"]) == 1


def test_jev_settles_what_the_device_cannot_under_the_caller_thresholds(routed, jev):
    jev.decide = lambda state, name, question: "refunds" if question["type"] == "choice" else 0.9
    host, args = routed(jev=jev), {"task": "give her the money back", "candidates": CANDIDATES}
    result = host.call_tool("jev_skill_select", args)
    assert (result["selected"], result["tier"]) == ("refunds", "jev")
    result = host.call_tool("jev_skill_select", args | {"needs_skill_threshold": 0.95})
    assert (result["selected"], result["abstention_reason"]) == (None, "needs_skill_below_threshold")
    jev.decide = lambda state, name, question: 0.9 if "refunds" in json.dumps(question) else 0.1
    assert host.call_tool("jev_skill_select_many", args)["selected"] == ["refunds"]


@pytest.mark.parametrize("tool", ["jev_skill_select", "jev_skill_select_many"])
def test_a_failing_jev_gives_the_device_answer_and_says_so(routed, jev, tool):
    host = routed(jev=jev)
    jev.fault = 500
    result = host.call_tool(tool, {"task": "our reports got slow lately"})
    assert (result["tier"], result["hosted_error"]) == ("device", "http_500")


@pytest.mark.parametrize(
    ("args", "field"),
    [
        ({}, "task"),
        ({"task": " "}, "task"),
        ({"task": "x", "candidates": [{"description": "y"}]}, "name"),
        ({"task": "x", "candidates": ["a", "a"]}, "candidates"),
        ({"task": "x", "needs_skill_threshold": 2}, "needs_skill_threshold"),
    ],
)
def test_bad_arguments_name_the_field_before_any_request(routed, jev, args, field):
    error = routed(jev=jev).call_tool("jev_skill_select", args)["error"]
    assert error["code"] == "invalid_request"
    assert field in error["reason"]
    assert jev.requests == []


def test_the_schemas_stay_small(routed):
    wire = [{"type": "function", "function": schema} for schema in routed().visible_tools().values()]
    assert len(wire) == 2
    assert len(json.dumps(wire)) <= 750
