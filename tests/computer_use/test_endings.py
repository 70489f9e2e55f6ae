"""When a run is verified, and how it ends when it is not."""

import json
import time

import pytest

from hermes_switchyard_computer_use.testing import play, steps

BUTTON = """<button onclick="document.body.append('You won')">Go</button>"""
COUNTER = "<button onclick='n.textContent++'>More</button><p id=n>0</p>"


def ending(result):
    return result["status"], result.get("failure_phase") or result["completion_source"], result["verified"]


@pytest.mark.parametrize(
    ("script", "until", "expected"),
    [
        (["CLICK Go"], "You won", ("completion_candidate", "provider_decision", True)),
        (["CLICK Go"], "", ("completion_candidate", "provider_decision", False)),
        ([], "You won", ("completion_candidate", "provider_decision", False)),
        (["CLICK Go", "CLICK Go"], "You won", ("completion_candidate", "local_predicate", False)),
        (["CLICK Go", "BLOCKED"], "You won", ("completion_candidate", "local_predicate", False)),
        (["BLOCKED"], "Go", ("blocked", "operation_selection", False)),
    ],
    ids=["both", "no condition", "jev alone", "condition alone", "condition despite jev", "held from the start"],
)
def test_verified_needs_both_the_condition_and_jevs_done(browse, script, until, expected):
    assert ending(browse(BUTTON, *script, until=until)) == expected


@pytest.fixture
def while_jev_thinks(host, site, jev):
    """Like `browse`, but the page runs `change` between the first request to Jev and its answer."""

    def run(html, change, *script, **arguments):
        choose = steps(script)

        def after_the_change(state):
            while "/changed" not in site.visits:
                time.sleep(0.01)
            return choose(state)

        site.pages["/asked"] = lambda exchange: exchange.reply(bool(jev.requests))
        site.pages["/"] = f"""{html}<script>const poll = async () => await (await fetch('/asked')).json()
            ? ({change}, fetch('/changed')) : setTimeout(poll, 200); poll()</script>"""
        play(jev, after_the_change)
        return host.call_tool("jev_computer_use", {"goal": "Go on", "start_url": site.origin, **arguments})

    return run


def test_the_condition_is_checked_on_a_fresh_look_and_never_sent(while_jev_thinks, jev):
    page, change = "<a href=/x>x</a><p id=p>Saved</p>", "p.textContent = 'Failed'"

    result = while_jev_thinks(page, change, completion_condition={"text_contains": "SAVED"})

    assert ending(result) == ("completion_candidate", "provider_decision", False)
    assert (b"Saved" in jev.raw_requests[0], b"SAVED" in jev.raw_requests[0]) == (True, False)


def test_typing_the_awaited_words_does_not_meet_the_condition(browse):
    page = "<textarea aria-label=Note></textarea><div contenteditable aria-label=Body></div>"

    result = browse(page, "TYPE_TEXT Note", "TYPE_TEXT Body", typing={"Note": "Saved", "Body": "Saved"}, until="Saved")

    assert [action["effect_status"] for action in result["actions"]] == ["text_entered"] * 2
    assert not result["verified"]


def test_dead_controls_leave_the_table_and_two_of_them_end_the_run(browse, jev):
    result = browse("<button>A</button><button>B</button><button>C</button>", 'CLICK "A"', 'CLICK "B"', 'CLICK "C"')

    assert ending(result) == ("partial_failure", "no_progress", False)
    assert [(row["action_dispatched"], row["effect_observed"]) for row in result["actions"]] == [(True, False)] * 2
    assert [len(request["state"]["controls"]) for request in jev.requests] == [3, 2]
    assert result["reconcile_before_retry"]


def test_going_round_in_circles_ends_the_run(browse):
    result = browse("<label><input type=checkbox>Toggle</label>", *["CLICK Toggle"] * 20)

    assert (result["failure_reason"], len(result["actions"])) == ("revisited_state", 5)


def test_a_page_with_nothing_to_use_costs_no_request(browse, jev):
    assert browse("Only words")["failure_reason"] == "no_usable_controls"
    assert not jev.requests


def test_the_setting_caps_the_steps_and_done_waits_for_the_minimum(browse, settings, jev):
    settings["computer_max_steps"] = 3

    result = browse(COUNTER, *["CLICK More"] * 9, max_steps=50, min_actions_before_done=2)

    assert (result["failure_reason"], len(result["actions"])) == ("max_steps_reached", 3)
    assert ["DONE" in request["questions"]["operation"]["criteria"] for request in jev.requests] == [False, False, True]


@pytest.mark.parametrize(("click", "done", "phase"), [(0.55, 0.2, "low_confidence"), (0.4, 0.35, "ambiguous_decision")])
def test_an_unsure_answer_is_not_acted_on(browse, jev, click, done, phase):
    probabilities = {"CLICK": click, "DONE": done, "WAIT": 0.15, "BLOCKED": 0.1}
    jev.answers["operation"] = {"type": "choice", "choice": "CLICK", "probabilities": probabilities}

    result = browse(BUTTON)

    assert (ending(result), result["actions"]) == (("abstained", phase, False), [])


def test_a_failing_jev_leaves_the_steps_so_far(host, site, jev):
    site.pages["/"] = COUNTER
    play(jev, lambda _state: setattr(jev, "fault", 500) or "CLICK More")

    result = host.call_tool("jev_computer_use", {"goal": "Count", "start_url": site.origin})

    assert ending(result) == ("partial_failure", "operation_selection", False)
    assert (len(result["actions"]), result["jev_request_count"], result["attempted_request_count"]) == (1, 1, 2)


def test_the_deadline_ends_a_run_on_a_page_that_hangs(browse):
    assert browse("<script>for (;;);</script>", deadline_seconds=1.5)["status"] == "deadline_exceeded"


@pytest.mark.parametrize(
    ("change", "clicked"),
    [
        ("b.textContent = 'Publish'", False),
        ("document.body.insertAdjacentHTML('beforeend', '<div style=\"position:fixed;inset:0\"></div>')", False),
        ("b.replaceWith(b.cloneNode(true))", True),
    ],
    ids=["relabelled", "covered", "redrawn"],
)
def test_a_target_that_changes_is_clicked_only_if_it_is_still_the_same(while_jev_thinks, site, change, clicked):
    result = while_jev_thinks("""<button id=b onclick="fetch('/clicked')">Preview</button>""", change, "CLICK Preview")

    assert ("/clicked" in site.visits, len(result["actions"])) == (clicked, int(clicked))


def test_a_label_that_matches_no_field_types_nothing_and_names_the_fields(browse):
    result = browse("<input aria-label=Destination>", "TYPE_TEXT", typing={"City": "Oslo"})

    assert (result["failure_phase"], result["field_labels"]) == ("text_input_resolution", ["Destination"])


def test_a_field_that_drops_its_text_is_reported(browse):
    result = browse("<input aria-label=Age oninput=\"value=''\">", "TYPE_TEXT", typing={"Age": "old"})

    assert result["actions"][0]["effect_status"] == "text_not_retained"


def test_the_stored_receipt_holds_the_outcome_and_no_text(browse, host):
    browse("<title>Otters</title>" + BUTTON, "CLICK Go", goal="Greet the otters", until="You won")

    (receipt,) = host.receipts("computer_use")
    assert (receipt.outcome, receipt.reason, receipt.amounts["actions"]) == ("completion_candidate", "verified", 1)
    assert "otters" not in json.dumps(receipt.detail).lower()
