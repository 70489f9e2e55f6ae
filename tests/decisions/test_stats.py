import json

from hermes_switchyard import Decision

VERIFY = {"state": "s", "instructions": "i"}


def test_a_new_profile_has_nothing_to_count(switchyard):
    result = switchyard(["decisions"]).call_tool("jev_stats", {})
    assert (result["summary"]["decisions"], result["summary"]["hosted_median_ms"]) == (0, None)
    assert result["tier"] == "device"


def test_decisions_and_requests_are_counted_apart(host, jev):
    host.call_tool("jev_verify", VERIFY)
    jev.fault = 500
    host.call_tool("jev_verify", VERIFY)
    result = host.call_tool("jev_stats", {"section": "all", "include_recent": True, "recent_limit": 1})
    summary = result["summary"]
    assert (summary["decisions"], summary["hosted_requests"], summary["requests_of_unknown_cost"]) == (2, 2, 2)
    assert result["quality"]["reasons"] == {"ok": 1, "http_500": 1}
    assert result["outcomes"] == {"decisions": {"retry": 1, "failed": 1}}
    assert [receipt["reason"] for receipt in result["recent"]] == ["http_500"]
    assert len(jev.requests) == 2


def test_the_answer_stays_short_however_many_receipts_there_are(switchyard):
    host = switchyard(["decisions", "approvals"])
    for number in range(500):
        host.profile.record("approvals", f"event_{number}", Decision(f"outcome_{number}", f"reason_{number}"), None)
    result = host.call_tool("jev_stats", {"section": "all"})
    assert result["gate"]["count"] == 500
    assert len(json.dumps(result)) < 2500
