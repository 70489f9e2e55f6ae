"""Where markers go and how long they live, judged by what the kernel's model of the cache charges."""

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from hermes_switchyard import Route
from hermes_switchyard.contract.clock import recorded_time
from hermes_switchyard.prompt import FIVE_MINUTES, MARKERS, ONE_HOUR, Prompt, ProviderCache

ROUTE = Route("anthropic", "claude-opus-4-7", api_mode="anthropic_messages")
MARKER = {"cache_control": {"type": "ephemeral"}}
HEAD = "You are Hermes. " * 2_000


class Account:
    """Talks as Hermes does, with its markers on the system prompt and the last message, and keeps both bills."""

    def __init__(self, host, honours_the_hour=True):
        self.host, self.now = host, 2e9
        self.cost = self.plain_cost = 0
        self._rules = MARKERS if honours_the_hour else MARKERS._replace(life=FIVE_MINUTES)
        self._cache, self._plain_cache, self._histories = ProviderCache(), ProviderCache(), {}

    def say(self, pause=10, session="chat", platform="telegram", tail="Monday", tokens=3_000, parts=1):
        self.now += pause
        recorded_time.set(self.now)
        history = self._histories.setdefault(session, [])
        texts = [{"type": "text", "text": f"{session} {len(history)} " + "word" * tokens}] * parts
        last = {"role": "user", "content": [*texts[:-1], texts[-1] | MARKER]}
        system = [{"type": "text", "text": f"{HEAD}\n\nConversation started: {tail}", **MARKER}]
        body = {"system": system, "messages": [*history, last]}
        history += [{"role": "user", "content": texts}, {"role": "assistant", "content": "ok"}]
        turn = self.host.turn("go", session=session, platform=platform)
        self.sent = Prompt.read(turn.request(body, model=ROUTE.model, api_mode=ROUTE.api_mode), ROUTE)
        assert self.sent.system == system[0]["text"]
        charge = self._cache.send(self.sent, self._rules, self.now)
        self.cost += charge.cost(MARKERS)
        self.plain_cost += self._plain_cache.send(Prompt.read(body, ROUTE), MARKERS, self.now).cost(MARKERS)
        written = charge.written + charge.written_long
        turn.respond(input_tokens=1, cache_read_tokens=round(charge.read), cache_write_tokens=round(written))
        turn.finish()
        return charge

    @property
    def lives(self):
        return list(self.sent.markers.values())


@pytest.fixture
def account(switchyard):
    yield lambda honours_the_hour=True, **options: Account(switchyard(["cache"], **options), honours_the_hour)
    recorded_time.set(None)


def test_a_new_conversation_starts_warm_though_the_end_of_the_system_prompt_differs(account):
    user = account()
    user.say(session="a", tail="Monday")
    assert user.say(session="b", tail="Tuesday").read == len(HEAD) / 4


def test_someone_who_never_pauses_never_pays_for_the_hour(account):
    user = account()
    for _ in range(12):
        user.say()
        assert set(user.lives) == {FIVE_MINUTES}
    assert user.cost == pytest.approx(user.plain_cost)


def test_someone_who_takes_breaks_gets_the_hour_on_that_platform_alone(account):
    user = account()
    for _ in range(8):
        user.say(900)
        user.say(10, tokens=50)
    assert (set(user.lives), user.cost < 0.6 * user.plain_cost) == ({ONE_HOUR}, True)
    user.say(session="other", platform="cli")
    assert ONE_HOUR not in user.lives


@pytest.mark.parametrize(("minutes", "share"), [(15, 0.65), (120, 1.0001)])
def test_a_cron_job_keeps_its_head_for_an_hour_only_if_it_runs_that_often(account, minutes, share):
    cron = account()
    for run in range(12):
        cron.say(60 * minutes, f"cron_abc_20270101_{run:06}", "cron", tokens=100)
    assert cron.cost < share * cron.plain_cost


def test_a_conversation_without_breaks_is_not_left_dearer_by_the_habits_of_others(account):
    user = account()
    for _ in range(8):
        user.say(900)
        user.say(10, tokens=50)
    user.cost = user.plain_cost = 0
    for _ in range(30):
        user.say(session="busy", tokens=500)
    assert user.cost < 1.01 * user.plain_cost


def test_a_gateway_that_ignores_the_hour_stops_being_asked_for_it(account):
    user = account(honours_the_hour=False)
    for pause in range(900, 912):
        user.say(pause)
        user.say(10, tokens=50)
    assert user.host.receipts("cache", "before_request")[-1].reason == "hour_ignored_by_route"
    assert set(user.lives) == {FIVE_MINUTES}


def test_a_life_that_the_user_set_is_obeyed(account):
    user = account(config={"prompt_caching": {"cache_ttl": "5m"}})
    for pause in (10, 900) * 6:
        user.say(pause)
    assert set(user.lives) == {FIVE_MINUTES}


def test_the_cache_is_found_after_a_step_with_more_blocks_than_a_provider_looks_back(account):
    user = account()
    first = user.say()
    assert user.say(tokens=10, parts=30).read == first.tokens


def test_each_miss_has_a_receipt_with_its_cause(account):
    user = account()
    for pause in (0, 10, 4_000):
        user.say(pause)
    assert [receipt.reason for receipt in user.host.receipts("cache", "after_response")] == ["first_request", "expired"]


@settings(derandomize=True, max_examples=8, deadline=None, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.tuples(st.sampled_from([5, 400, 5_000]), st.sampled_from("ab"), st.integers(1, 25)), max_size=12))
def test_markers_are_always_valid_and_reach_the_end(account, steps):
    user = account()
    for pause, session, parts in steps:
        assert user.say(pause, session, tokens=200, parts=parts).uncached == 0
        assert len(user.lives) <= 4
        assert user.lives == sorted(user.lives, reverse=True)
    assert "failed" not in [receipt.outcome for receipt in user.host.receipts("cache")]


def test_the_marker_that_newer_hermes_puts_after_a_cron_jobs_skill_stays(switchyard):
    parts = [{"type": "text", "text": "Skill text. " * 2_000, **MARKER}, {"type": "text", "text": "Run 17"}]
    body = {"system": [{"type": "text", "text": HEAD, **MARKER}], "messages": [{"role": "user", "content": parts}]}
    sent = switchyard(["cache"]).turn("go", platform="cron").request(body, model=ROUTE.model, api_mode=ROUTE.api_mode)
    assert ["cache_control" in part for part in sent["messages"][0]["content"]] == [True, True]


def test_hermess_own_split_holds_when_it_forgets_it(switchyard):
    def send(parts, messages):
        body = {"system": [{"type": "text", "text": text, **MARKER} for text in parts], "messages": messages}
        return host.turn("go").request(body, model=ROUTE.model, api_mode=ROUTE.api_mode)["system"]

    host, tail, asked = switchyard(["cache"]), "\n\nConversation started: Monday", {"role": "user", "content": "hi"}
    first = send([HEAD, tail], [asked])
    assert send([HEAD + tail], [asked, {"role": "assistant", "content": "ok"}, asked]) == first
