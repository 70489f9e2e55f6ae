import json
import string
from urllib.parse import quote_plus

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hermes_switchyard.testing.planted import planted_secrets
from hermes_switchyard_computer_use.masking import Masker


@pytest.mark.parametrize(
    ("value", "echo", "masked"),
    [
        ("Ada Lovelace", "Results for ADA  LOVELACE.", "Results for [value 1]."),
        ("Zoë Åberg", "/people/zoe-aberg", "/people/[value 1]"),
        ("Zoë & co", "?q=Zo%C3%AB+%26+co&page=2", "?q=[value 1]&page=2"),
        ("4155550123", "Call (415) 555-0123", "Call ([value 1]"),
        ("a rather long message for you", "Sent: a rather long mess…", "Sent: [value 1]…"),
        ("Quillon Marchetti", "To: Quillon M…, Quill...", "To: [value 1]…, [value 1]..."),
        ("Rebecca", "Read more…", "Read more…"),
        ("李明", "你好李明先生", "你好[value 1]先生"),
        ("Quillon Marchetti", "Hello, Quillon! Dr. MARCHETTI", "Hello, [value 1]! Dr. [value 1]"),
        ("Li Wei", "Dear Li, a line", "Dear [value 1], a line"),
        ("quillon@example.com", "Hi quillon, see shop.com", "Hi [value 1], see shop.com"),
        ("the blue door", "Open the door", "Open the [value 1]"),
        ("王小明", "小明，你好", "[value 1]，你好"),
        ("2031-04-05", "On 5 April 2031, or 04/05/2031", "On [value 1], or [value 1]"),
        ("2", "2 of 120", "[value 1] of 120"),
        ("Rome", "from England to Rome", "from England to [value 1]"),
        ("🦦", "a 🦦", "a [value 1]"),
        ("", "anything", "anything"),
    ],
)
def test_an_echo_is_masked_however_it_is_spelled(value, echo, masked):
    assert Masker([value])(echo) == masked


@settings(derandomize=True, max_examples=150, deadline=None)
@given(st.text(), st.text(string.digits[2:] + "xyzÿ李 -&", min_size=1).filter(str.strip), st.text())
def test_no_value_survives_whatever_surrounds_it(before, value, after):
    value = f"Q{value}"

    assert value not in Masker([value])(f"{before} {value} {after}")


def test_values_reach_neither_jev_nor_the_result_wherever_the_page_echoes_them(browse, site, jev):
    value = "Quillon Ørsted-9"
    site.pages["/find"] = f"<title>{value}</title>Found {value.upper()} <a href=/p>About <b>Quillon</b> Ørsted-9</a>"
    site.pages["/p"] = "Profile"
    page = "<form action=/find><input name=q aria-label=Who oninput='document.title = value'></form>"
    script = ["TYPE_TEXT", "PRESS_ENTER", r"CLICK About \[value 1\]"]

    result = browse(page, *script, goal=f"Look up {value}", typing={"Who": value}, until="Profile")

    assert result["verified"]
    assert f"/find?q={quote_plus(value)}" in site.visits
    assert "quillon" not in json.dumps([jev.requests, result]).lower()


def test_a_word_of_a_value_does_not_hide_the_button_of_that_name(browse, site, jev):
    site.pages["/sent"] = "Thank you, Quillon"
    page = "<form action=/sent><textarea aria-label=Note></textarea><button>Send</button></form>"

    result = browse(page, "TYPE_TEXT", 'CLICK "Send"', typing={"Note": "Send it to Quillon"}, until="Thank you")

    assert result["verified"]
    assert "Quillon" not in json.dumps([jev.requests, result])


def test_a_page_that_speaks_of_passwords_does_not_stop_the_run(browse, site, jev):
    site.pages["/help"] = "Opening hours"
    form = "<label>Password: <input type=password></label><p>The guest password is plum tree</p>"

    result = browse(f"{form}<a href=/help>Forgot your password?</a>", "CLICK Forgot your", until="Opening hours")

    assert result["verified"]
    assert "plum" not in json.dumps([jev.requests, result])


def test_secrets_on_a_page_are_redacted_even_where_the_text_is_cut(browse, jev):
    secrets = planted_secrets()
    page = "".join(f"<pre>{secret.text}</pre>" for secret in secrets * 3) + "<button>Go</button>"

    result = browse(page)

    sent = json.dumps([jev.requests, result])
    assert [secret for secret in secrets if secret.shows_in(sent)] == []


def test_masking_a_value_does_not_hide_a_secret_from_redaction(browse, jev):
    secrets = planted_secrets()
    page = "".join(f"<pre>{secret.text}</pre>" for secret in secrets) + "Ring Ada +14155550123 <button>Go</button>"
    values = ["password", "token", "sk", "key", "mysql", "Ada +14155550123"]

    result = browse(page, typing={f"Field {n}": value for n, value in enumerate(values)})

    sent = json.dumps([jev.requests, result])
    assert [secret for secret in secrets if secret.shows_in(sent)] == []
    assert "Ring [value 6]" in sent


def test_a_field_is_said_to_hold_its_value_whatever_the_punctuation():
    mask = Masker(["Why not?"])

    assert (mask.name_of("Why not?"), mask.name_of("Why not now?")) == ("[value 1]", "other text")
