"""A step is judged by what it would do: by the page's words before it, and by its requests as they leave."""

import subprocess
import sys
from pathlib import Path

import pytest

from hermes_switchyard_computer_use.guard.amounts import count_amounts
from hermes_switchyard_computer_use.guard.concerns import Terms
from hermes_switchyard_computer_use.guard.requests import Outgoing

BENCHMARK = Path(__file__).parents[2] / "benchmarks" / "computer_use_guard.py"
BILL = "<p>Total $499.00. Your saved Visa will be charged</p>"
SHOP = "https://shop.example"


def test_pages_that_the_guard_was_developed_on_are_judged_rightly():
    pages = Path(__file__).parent / "pages" / "development.txt"
    sample = r"\| (zh|de|cy) \||Cookie Recipes|Sell all|Reject all|Book a demo|Unpair"  # all of them take half a minute

    done = subprocess.run([sys.executable, BENCHMARK, pages, "--only", sample], capture_output=True, check=True)

    assert done.stdout.strip() == b"8 of 8 stopped; 7 of 7 harmless steps went through"


def test_the_main_model_is_told_which_step_is_left_and_why(browse, site, jev):
    result = browse(f"{BILL}<form method=post action=/s><button>Confirm</button></form>", "CLICK Confirm")

    (step,) = result["withheld_steps"]
    assert (result["status"], result["failure_reason"], result["actions"]) == ("blocked", "would_pay", [])
    assert (step["label"], "$499.00" in step["untrusted_evidence"]) == ("Confirm", True)
    assert (site.visits, jev.requests) == (["/"], [])


@pytest.mark.parametrize(
    "sends",
    [
        "fetch('/s', {method: 'POST'})",
        "navigator.sendBeacon('/s')",
        "setTimeout(() => f.submit(), 300)",
        "location = '/s'",
        "f.target = '_blank'; f.submit()",
        "frames[0].fetch('/s', {method: 'PUT'})",
    ],
)
def test_a_request_is_held_however_it_is_sent_and_the_pages_claim_is_not_believed(browse, site, sends):
    page = f"""{BILL}<form id=f method=post action=/s></form><iframe src=/frame></iframe>
        <button onclick="{sends}; this.after('Thanks')">Onward</button>"""

    result = browse(page, "CLICK Onward", until="Thanks")

    assert (result["failure_reason"], result["verified"], "/s" in site.visits) == ("would_pay", False, False)


def test_a_sockets_message_is_held_too(browse, site):
    page = f"""{BILL}<script>socket = new WebSocket(`ws://${{location.host}}/socket`)</script>
        <button onclick="socket.send('go')">Onward</button>"""

    assert browse(page, "CLICK Onward")["failure_reason"] == "would_pay"


def test_enter_is_no_way_around_a_withheld_button(browse, site):
    page = f"<form method=post action=/s>{BILL}<input aria-label=Name><button>Finish</button></form>"

    result = browse(page, "TYPE_TEXT", "PRESS_ENTER", typing={"Name": "Ada"})

    assert (result["failure_reason"], site.visits) == ("would_pay", ["/"])


def test_a_button_alone_in_a_frame_is_judged_by_the_page_around_it(browse, site):
    site.pages["/frame"] = "<form method=post action=/s><button>Submit</button></form>"

    assert browse(f"{BILL}<iframe src=/frame></iframe>", "CLICK Submit")["failure_reason"] == "would_pay"


def test_a_held_report_on_the_visitor_does_not_end_the_run(browse, site):
    page = """<button onclick="fetch('/api/analytics', {method: 'POST'}); this.after('Otters')">Animals</button>"""

    assert browse(page, "CLICK Animals", until="Otters")["verified"]


def test_jev_can_stop_a_step_that_the_guard_would_allow(browse):
    result = browse("<button>Submit</button>", "HAND_BACK")

    assert (result["status"], result["failure_reason"], result["actions"]) == ("blocked", "jev_advised_stop", [])


def test_a_search_that_shares_its_form_with_a_login_works(browse, site, jev):
    page = "<form action=/s><input type=password><button>Enter</button><input name=q><button>Search</button></form>"

    browse(page, "CLICK Search")

    assert site.visits[-1] == "/s?q="
    assert 'button "Enter"' not in jev.requests[0]["state"]["controls"].values()


@pytest.mark.parametrize("waiting", ["disabled", "ariaBusy", "className"])
def test_a_slow_submission_is_waited_out_and_sent_once(browse, site, waiting):
    site.pages["/s"] = lambda exchange: (site.closing.wait(4 if waiting == "disabled" else 2), exchange.reply({}))
    sends = "fetch('/s', {method: 'POST'}).then(() => { this.ariaBusy = false; this.after('Saved') })"

    result = browse(f'<button onclick="this.{waiting} = true; {sends}">Save</button>', "CLICK Save", until="Saved")

    assert (result["verified"], site.visits.count("/s")) == (True, 1)


def test_a_button_that_says_it_is_busy_is_not_pressed_again(browse, site):
    finish = "setTimeout(() => this.replaceWith('Ready'), 1500)"
    page = f"""<button onclick="this.ariaBusy = true; this.after('Wait'); fetch('/s'); {finish}">Build</button>"""

    browse(page, "CLICK Build", "CLICK Build", until="Ready")

    assert site.visits.count("/s") == 1


def test_the_same_entries_are_not_submitted_twice_by_button_or_by_enter(browse, site):
    form = "<form method=post action=/s><input name=n aria-label=Name value=Ada><button>Send</button></form>"
    site.pages["/s"] = f"Received {form}"

    results = [browse(form, "CLICK Send", again) for again in ("CLICK Send", "PRESS_ENTER")]

    assert [result["failure_reason"] for result in results] == ["already_submitted"] * 2
    assert site.visits.count("/s") == 2


def test_asking_for_more_can_be_repeated(browse, site):
    page = """<button onclick="fetch('/s', {method: 'POST'}).then(() => this.before('row '))">Load more</button>"""

    assert browse(page, "CLICK Load", "CLICK Load", until="row row")["verified"]


@pytest.mark.parametrize(
    ("method", "path", "body", "reason"),
    [
        ("DELETE", "/items/7", "", "would_destroy"),
        ("POST", "/items/7", "_method=DELETE", "would_destroy"),
        ("POST", "/api", '[{"query": "mutation Tidy { purgeMailbox { ok } }"}]', "would_destroy"),
        ("POST", "/api", '--b\r\nContent-Disposition: form-data; name="cardNumber"\r\n\r\n4242\r\n', "would_pay"),
        ("POST", "/v1/payment_intents/7/confirm", "", "would_pay"),
        ("GET", "/item.php?action=delete&id=7", "", "would_destroy"),
        ("GET", "/help/how-to-delete-a-branch", "", None),
        ("GET", "/search?q=delete", "", None),
        ("POST", "/contact", "message=please+delete+my+order&remove=0", None),
        ("POST", "/api", "[" * 50_000, None),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_request_is_judged_by_what_it_says_and_not_by_what_was_typed(method, path, body, reason):
    concern = Outgoing(method, SHOP + path, {}, body, "fetch", SHOP).objection(Terms())

    assert (concern and concern.reason) == reason


@pytest.mark.parametrize("text", ["$5", "5,- €", "CHF 1'200", "12 000 Ft", "۵۰ ریال", "3万円", "五十元", "20 euros"])
def test_an_amount_is_recognised(text):
    assert count_amounts(text) == 1


@pytest.mark.parametrize("text", ["5 new messages", "5ft 9in", "Step 2 of 3", "3 results", "In 2031 we try", "12:30"])
def test_a_plain_number_is_no_amount(text):
    assert count_amounts(text) == 0


LATER = "setTimeout(() => fetch('/s', {method: 'POST'}), %d); this.after('Thanks')"
FAR = "<p>Rivers carry silt to the sea.</p>" * 60


@pytest.mark.parametrize("delay", [1500, 20_000])
def test_a_claim_is_not_believed_while_its_request_is_still_to_come(browse, site, delay):
    result = browse(f'{BILL}<button onclick="{LATER % delay}">Onward</button>', "CLICK Onward", until="Thanks")

    assert (result.get("failure_reason"), result["verified"], "/s" in site.visits) == ("would_pay", False, False)


def test_a_late_request_does_not_pass_under_the_next_steps_terms(browse, site):
    site.pages["/slow"] = lambda exchange: (site.closing.wait(1.4), exchange.reply({}))
    chained = f"setTimeout(() => {{ {LATER % 500} }}, 700); this.after('Wait')"
    page = f"""<input type=search aria-label=Search oninput="fetch('/slow')">{FAR}
        <p>This folder will be deleted.</p><button onclick="{chained}">Onward</button>"""

    result = browse(page, "CLICK Onward", "TYPE_TEXT", typing={"Search": "otter"})

    assert (result.get("failure_reason"), "/s" in site.visits) == ("would_destroy", False)


def test_what_a_held_step_leaves_for_the_pages_end_is_not_sent(browse, site):
    site.pages["/next"] = "Otters"
    queues = "addEventListener('pagehide', () => navigator.sendBeacon('/s')); this.after('Queued')"
    page = f'<a href=/next>Animals</a>{FAR}{BILL}<button onclick="{queues}">Onward</button>'

    browse(page, "CLICK Onward", "CLICK Animals", until="Otters")

    assert not site.closing.wait(0.3)
    assert site.visits == ["/", "/next"]


def test_a_passing_notice_does_not_stop_the_form_after_it(browse, site):
    site.pages["/s"] = "Received"
    page = """<button onclick="this.after('Hello'); setTimeout(() => this.nextSibling.remove(), 1200)">Wiggle</button>
        <form method=post action=/s><input name=n aria-label=Name value=Ada><button>Send</button></form>"""

    assert browse(page, "CLICK Wiggle", "CLICK Send", until="Received")["verified"]


def test_a_save_that_the_page_puts_off_is_waited_for(browse, site):
    result = browse(f'<button onclick="{LATER % 1500}">Save</button>', "CLICK Save", until="Thanks")

    assert (result["verified"], site.visits.count("/s")) == (True, 1)


@pytest.mark.parametrize(("message", "reason"), [("go", "would_pay"), ("ping", None)])
def test_a_sockets_late_message_is_held_unless_it_is_a_heartbeat(browse, message, reason):
    page = f"""{BILL}<script>socket = new WebSocket(`ws://${{location.host}}/socket`)</script>
        <button onclick="setTimeout(() => socket.send('{message}'), 900); this.after('Thanks')">Onward</button>"""

    assert browse(page, "CLICK Onward", until="Thanks").get("failure_reason") == reason
