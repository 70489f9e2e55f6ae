import pytest

FORM = "<form action=/found><input name=q aria-label=Search><button>Find</button></form>"
SCRIPT = ["TYPE_TEXT", "CLICK Find"]
TASK = {"typing": {"Search": "otters"}, "until": "results"}


@pytest.fixture(autouse=True)
def _cached(settings, site):
    settings["browser_plan_cache"] = True
    site.pages["/found"] = "3 results"


def test_a_verified_run_is_replayed_without_a_request(browse, site):
    browse(FORM, *SCRIPT, **TASK)

    again = browse(FORM, "BLOCKED", **TASK)

    assert (again["verified"], again["completion_source"], again["jev_request_count"]) == (True, "plan_cache", 0)
    assert site.visits.count("/found?q=otters") == 2


def test_replay_returns_to_jev_at_the_first_mismatch(browse):
    browse(FORM, *SCRIPT, **TASK)

    again = browse(FORM.replace("Find", "Look up"), "CLICK Look up", **TASK)

    assert (again["verified"], again["plan_cache_hits"], again["jev_request_count"]) == (True, 1, 2)


def test_jevs_done_is_not_carried_over_to_a_different_last_page(browse, site):
    browse(FORM, *SCRIPT, **TASK)
    site.pages["/found"] = "No results"

    again = browse(FORM, "BLOCKED", **TASK)

    assert (again["verified"], again["jev_request_count"]) == (False, 1)


def test_other_values_and_unverified_runs_are_not_replayed(browse):
    browse(FORM, *SCRIPT, **TASK)
    unverified = TASK | {"typing": {"Search": "seals"}, "until": "no such words"}

    assert [browse(FORM, *SCRIPT, **unverified)["plan_cache_hits"] for _ in range(2)] == [0, 0]


def test_nothing_is_replayed_by_default(browse, settings):
    del settings["browser_plan_cache"]

    assert [browse(FORM, *SCRIPT, **TASK)["jev_request_count"] for _ in range(2)] == [3, 3]
