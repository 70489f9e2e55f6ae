from datetime import UTC, datetime

import pytest

from hermes_switchyard_decisions.model_route import exclusions


def model(name, cost, **more):
    return {"id": name, "description": f"The {name} model", "approved": True, "cost": cost, **more}


@pytest.mark.parametrize(
    ("fields", "requirements", "reasons"),
    [
        ({}, {"budget": 1, "data_classes": []}, []),
        ({"approved": False}, {}, ["not_approved"]),
        ({"cost": None}, {}, ["missing_cost"]),
        ({"cost": float("nan")}, {}, ["missing_cost"]),
        ({}, {"budget": 0}, ["over_budget"]),
        ({"registry_generation": 1}, {"registry_generation": 2}, ["stale_registry"]),
        ({"data_classes_allowed": ["public"]}, {"data_classes": ["public", "pii"]}, ["data_class_not_allowed"]),
        ({"tool_capabilities": []}, {"tool_capabilities": ["vision"]}, ["tool_capability_missing"]),
        ({"context_limit": 8}, {"context_limit": 9}, ["context_limit_too_small"]),
        ({}, {"data_classes": ["pii"], "context_limit": 9}, ["missing_data_classes_allowed", "missing_context_limit"]),
    ],
)
def test_a_model_is_ruled_out_with_every_reason(fields, requirements, reasons):
    assert list(exclusions(model("m", 1) | fields, requirements)) == reasons


def test_the_cheapest_that_fits_wins_and_ties_go_to_the_first(host, jev):
    jev.answers = {"large": 0.99, "first": 0.8, "second": 0.9, "tiny": 0.79}
    models = [model("large", 9), model("first", 2), model("second", 2), model("tiny", 1), model("banned", 0)]
    models[-1]["approved"] = False
    result = host.call_tool("jev_model_route", {"task": "Refactor", "candidates": models})
    assert (result["status"], result["selected"], result["applied"]) == ("selected", "first", False)
    assert result["qualified_candidates"] == ["large", "first", "second"]
    assert result["excluded_candidates"] == [{"id": "banned", "reasons": ["not_approved"]}]
    [request] = jev.raw_requests
    assert b"banned" not in request


@pytest.mark.parametrize(
    ("requirements", "reason", "tier"),
    [
        ({"budget": 0}, "no_eligible_candidates", "device"),
        ({"registry_generation": 2}, "stale_registry", "device"),
        ({}, "no_candidate_met_capability_fit_threshold", "jev"),
    ],
)
def test_it_abstains_when_nothing_fits(host, jev, requirements, reason, tier):
    result = host.call_tool(
        "jev_model_route", {"task": "t", "candidates": [model("a", 1)], "requirements": requirements}
    )
    assert (result["status"], result["selected"], result["abstention_reason"]) == ("abstained", None, reason)
    assert (result["tier"], len(jev.requests)) == (tier, tier == "jev")


RECORD = model("small", 2, provider="acme", model="acme/small", account="team-account")


@pytest.fixture
def route(switchyard, jev):
    def route(args=None, records=(RECORD,), version=3, until=datetime(2999, 1, 1, tzinfo=UTC)):
        settings = {
            "approved_model_registry": list(records),
            "approved_model_registry_version": version,
            "approved_model_registry_valid_until": until,
        }
        host = switchyard(["decisions"], settings, jev=jev)
        return host.call_tool("jev_model_route_approved", {"task": "Summarize", **(args or {})})

    return route


def test_the_registrys_pick_comes_with_its_address_which_jev_never_sees(route, jev):
    jev.answers = {"small": 0.9}
    result = route()
    assert (result["status"], result["selected"], result["applied"]) == ("selected", "small", False)
    assert result["recommendation"] == {key: RECORD[key] for key in ("id", "provider", "model", "account")}
    assert b"team-account" not in jev.raw_requests[0]


@pytest.mark.parametrize(
    ("change", "status", "words"),
    [
        ({"records": []}, "invalid_registry", "is empty"),
        ({"records": ["small"]}, "invalid_registry", "approved_model_registry[0]"),
        ({"records": [{**RECORD, "approved": "no"}]}, "invalid_registry", "[0].approved"),
        ({"records": [RECORD, RECORD]}, "invalid_registry", "repeats an id"),
        ({"version": ""}, "invalid_registry", "version"),
        ({"until": "2999-01-01T00:00:00"}, "invalid_registry", "time zone"),
        ({"until": "2020-01-01T00:00:00Z"}, "stale_registry", ""),
        ({"args": {"requirements": {"budget": 1}}}, "budget_exhausted", ""),
        ({"args": {"requirements": {"data_classes": ["pii"]}}}, "abstained", ""),
    ],
)
def test_a_registry_with_nothing_to_offer_costs_no_request(route, jev, change, status, words):
    result = route(**change)
    assert (result["status"], result["selected"], result["tier"]) == (status, None, "device")
    assert words in result.get("problem", "")
    assert not jev.requests


@pytest.mark.parametrize(("fault", "status"), [(500, "provider_unavailable"), ("nonsense", "invalid_response")])
def test_the_approved_route_recommends_nothing_when_jev_fails(route, jev, fault, status):
    jev.fault = fault
    result = route()
    assert (result["status"], result["selected"]) == (status, None)
