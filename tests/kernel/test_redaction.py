import json
import re
import threading
from contextlib import suppress
from pathlib import Path

import pytest
from agent import secret_scope
from hypothesis import given, settings
from hypothesis import strategies as st

from hermes_switchyard import Choice, Excerpt, JevError, Noul, Score, hermes
from hermes_switchyard.egress.aliases import Aliases
from hermes_switchyard.egress.consent import Request
from hermes_switchyard.egress.redaction import Redactor
from hermes_switchyard.testing.planted import marked_messages, planted_secrets

SECRETS = planted_secrets()
MESSAGES = marked_messages(Path(__file__).parent / "data/secrets_development.txt")


# Nothing in these speaks of a credential, so they are held back only from what leaves.
UNNAMED = ("The NAS is at", "try it with this one", "my openweather id")


@pytest.fixture(scope="module")
def redactor():
    return Redactor(hermes.scrubber())


@pytest.mark.parametrize("planted", SECRETS, ids=range(len(SECRETS)))
@pytest.mark.parametrize("setting", ["{}", "Use {} for this... thanks", "第一 {}\r\nsee https://example.com"])
def test_no_fragment_of_a_secret_stays(redactor, planted, setting):
    assert not planted.shows_in(redactor.text(setting.format(planted.text)))


@pytest.mark.parametrize("planted", SECRETS, ids=range(len(SECRETS)))
def test_a_secret_inside_json_text_is_masked(redactor, planted):
    assert not planted.shows_in(redactor.text(json.dumps({"output": f"first line\n{planted.text}\nlast line"})))


@pytest.mark.parametrize("ending", ["", "\n-----END {} KEY-----\nafter"])
def test_a_key_block_is_masked_even_if_it_never_ends(redactor, ending):
    kind = "OPENSSH PRIVATE"
    text = redactor.text(f"before\n-----BEGIN {kind} KEY-----\nb3BlbnNzaC1rZXk{ending.format(kind)}")
    assert text == "before\n[REDACTED]\n" + ("\n\nafter" if ending else "")


@pytest.mark.parametrize(
    "text",
    [
        "MAX_TOKENS=4096",
        "token_ttl_seconds: 900",
        "the token: it expires daily",
        "def log_in(token: str, password: str = None):",
        "token = read_token()",
        "    password: bool,\n    auth=None,\n    api_key=api_key,",
        "self.password = password",
        "AUTH_PATTERN = re.compile(\n",
        "TOKEN=$(cat token.txt) AUTH_BACKEND=ldap AUTHOR=someone",
        "Pass `--api-key {key}` to getAuthorizationTokenForUser",
        "http://web:8080/users?email=a@example.com",
        "http://localhost:8080/people/@me",
        "reset the password to something new",
        "wait for it... there it is",
        "5 tests pass: 100%",
        "a=b at org.example.app.web.filters.auth.Chain.run",
        "x" * 5000,
        "Password",
        "error: expected -----BEGIN RSA PRIVATE KEY-----\nretrying",
        "uses: actions/checkout@v4 and git@example.com:team/repo.git",
        "Forgot your password? Reset it here.",
        'textbox (required) "Password" holding other text in: Sign in',
        "Passwort vergessen?",
        "if not password:\n    return None",
        "The password is required and must be kept safe.",
        "commit 9c1185a5c5e9fc54612808977ee8f548b2258d31",
        "\x1b[32mok\x1b[0m 👩\u200d💻",
        "2026-03-02 10:11:04 INFO Thread-12 user root pulled 60fc7d8..b5dd10c on worker12",
        "api-7d9f8b6c5-x2x4z   1/1     Running   0     3d    worker-node-01",
        '10.0.0.7 - - [02/Mar/2026:10:11:04 +0000] "GET /api/items HTTP/1.1" 200 512 edge-fra-03',
        "the user 3e1879ae-f29b-4d0d-8e06-d12b7ba33d98 is on commit 60fc7d8..b5dd10c",
        "open Chapter%2010 with Base64Encoder and lodash@4.17.21 in 30*time.Second",
        r"index.html\t password_change.html\nlogin.html\t base.html",
        "mkdir -p build && docker run -u 1000:1000 -p 8080:80 web",
        "\ue0000\ue001 private-use characters",
    ],
)
def test_ordinary_text_is_unchanged(redactor, text):
    assert redactor.text(text) == text


@pytest.mark.parametrize(
    "form", ["sk-proj-{}", "eyJhbGciOiJSUzI1NiJ9.eyJzdWIiOiIxIn0.{}", "a.b.c.d.e.f." * 20 + "sk-{}" + ".g" * 90]
)
def test_a_long_secret_is_masked_when_it_is_the_only_one(redactor, form):
    assert redactor.text(f"try {form.format('Zx81kqPw' * 20)} now") == "try [REDACTED] now"


@pytest.mark.parametrize(
    "form",
    [
        "**Password:** {}",
        "the API key is: {}",
        'password: str = "{}"',
        'os.environ["API_KEY"] = "{}"',
        "<password>{}</password>",
        "CREATE USER app WITH PASSWORD '{}'",
        "redis-cli -a {}",
        "with password=ab[{}",
        "PASSWORD=${{OTHER:-{}}}",
        "https://app:12#{}@example.com",
        "https://me@example.com:{}@example.com",
        r"https:\/\/app:{}@example.com",
        "next=https%3A%2F%2Fapp%3A{}%40example.com",
        "app:{}@tcp(db:3306)/shop",
        "rar a -hp{} docs.rar docs",
        "パスは{}Ab!でお願いします",
    ],
)
def test_a_password_is_masked_by_what_surrounds_it(redactor, form):
    assert "hunter" not in redactor.text(form.format("hunter22"))


@pytest.mark.parametrize("form", ["STRIPE_KEY={}", "- name: DB_PASSWORD\n  value: {}", 'token = decode("{}")'])
def test_a_random_word_near_a_secrets_name_is_masked(redactor, form):
    assert redactor.text(form.format("oIwjW4t2vO9VdAxsYBRN")) == form.format("[REDACTED]")


def test_keys_from_the_environment_stay_known_inside_a_profiles_scope(monkeypatch):
    monkeypatch.setenv("SHARED_KEY", "from-the-environment")
    scope = secret_scope.set_secret_scope({"OWN_KEY": "from-the-environment-file"})
    known = hermes.known_secrets()
    secret_scope.reset_secret_scope(scope)
    assert Redactor(str, known).text("from-the-environment-file, from-the-environment") == "[REDACTED], [REDACTED]"


def test_redacting_counts_against_the_deadline(switchyard, jev, monkeypatch):
    kit, released = switchyard(jev=jev).kit("any"), threading.Event()
    monkeypatch.setattr(hermes, "scrubber", lambda: lambda text: text if released.wait(20) else 1 / 0)
    with pytest.raises(JevError, match="deadline_exceeded"):
        kit.ask("state", {"q": Noul("?")}, deadline=0.05)
    released.set()
    assert jev.requests == []


def test_a_secret_recognised_once_is_masked_where_it_stands_alone(redactor):
    assert "Zx81kqPw" not in redactor.text("password=Zx81kqPw fails. Is Zx81kqPw too short?")


@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.sampled_from(SECRETS), st.integers(0, 200), st.sampled_from([0, 90, 40_000]), st.integers(0, 300))
def test_cutting_never_uncovers_a_secret(redactor, planted, before, after, limit):
    for text in (f"{'a ' * before}{planted.text} {'b ' * after}", f"{'b ' * after}{planted.text} {'a ' * before}"):
        excerpt = redactor.value(Excerpt(text, limit))
        assert len(excerpt) <= limit
        assert not planted.shows_in(excerpt)


def test_secrets_at_any_depth_of_state_and_questions_stay_home(switchyard, jev, monkeypatch):
    monkeypatch.setenv("SOME_SERVICE_KEY", "shapeless-but-mine")
    first, second, *rest = (planted.text for planted in SECRETS)
    jev.decide = lambda state, name, question: list(question["criteria"])[1] if name == "pick" else None
    state = {"deep": [{first: [rest]}], "password": "hunter two", "note": "shapeless-but-mine \ud800"}
    questions = {
        "pick": Choice({"about": rest}, {first: second, second: None}),
        first: Score(first, [first, second]),
        second: Noul(first, yes=first, no=[second]),
    }

    reply = switchyard(jev=jev).kit("any").ask(state, questions, deadline=10)

    sent = jev.raw_requests[0].decode()
    assert [planted.text for planted in SECRETS if planted.shows_in(sent)] == []
    assert "hunter" not in sent
    assert "shapeless" not in sent
    assert reply.choice("pick").choice == second
    assert reply.answers.keys() == questions.keys()


def test_nesting_past_the_limit_is_refused(redactor):
    value = []
    for _ in range(100):
        value = [value]
    with pytest.raises(JevError, match="request_too_deep"):
        redactor.value(value)


def test_one_secret_does_not_hide_the_next(redactor):
    pairs = ((second, redactor.text(f"{first.text} {second.text}")) for first in SECRETS for second in SECRETS)
    assert [text for second, text in pairs if second.shows_in(text)] == []


def test_no_message_gives_its_secret_to_a_turn_a_tool_or_a_store(switchyard, jev, asker):
    host = switchyard(jev=jev, modules={"asker": asker()})
    kit = host.kit("any")
    for message in MESSAGES:
        host.turn(message.text)
        with suppress(JevError):
            kit.ask({"text": message.text}, {"q": Noul(message.text)}, deadline=10)
        if not any(words in message.text for words in UNNAMED):
            assert not message.shows_in(kit.redact(message.text)), message.text
    sent = b"".join(jev.raw_requests).decode()
    assert len(jev.requests) > len(MESSAGES) / 2
    assert [
        each for message in MESSAGES for each in message.secrets if re.search(rf"\b{re.escape(each)}\b", sent)
    ] == []


@pytest.mark.parametrize(
    "name", ["held_out", "second", "blind", "blind_second", "blind_third", "blind_fourth", "unnamed"]
)
def test_no_further_message_gives_its_secret_to_a_turn(name):
    for message in marked_messages(Path(__file__).parent / f"data/secrets_{name}.txt"):
        with suppress(JevError):
            redactor = Redactor(hermes.scrubber(), aliases=Aliases())
            assert not message.shows_in(redactor.value(Request(message.text, 4000))), message.text


def test_only_a_password_of_plain_letters_gets_into_a_store(redactor):
    messages = marked_messages(Path(__file__).parent / "data/secrets_blind.txt")
    leaked = [each for message in messages if message.shows_in(redactor.text(message.text)) for each in message.secrets]
    assert [secret for secret in leaked if not secret.isalpha()] == []


def test_masking_a_table_inside_json_leaves_json(redactor):
    stored = redactor.text(json.dumps({"output": "name,password\nann,plumtree\n"}))
    assert json.loads(stored)["output"] == "name,password\n[REDACTED]\n"


def test_a_doubt_leaves_the_next_command_in_sight(redactor):
    assert redactor.text("tool password plum tree && rm -r /srv") == "tool password [REDACTED] && rm -r /srv"


def test_a_long_tables_last_rows_are_masked_by_its_heading(redactor):
    table = "name,password\n" + "".join(f"user {number},summer\n" for number in range(5000))
    assert "summer" not in redactor.value(Excerpt(table, 300))
