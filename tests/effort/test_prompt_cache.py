"""A change of level must be worth its cache miss."""

import time

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hermes_switchyard.contract.clock import recorded_time
from hermes_switchyard_effort.costs import Stake, cheapest
from hermes_switchyard_effort.dial import Dial
from hermes_switchyard_effort.policy import Progress, choose
from hermes_switchyard_effort.verdict import Verdict

HARD = "find the race condition"
ROUTINE = "write a short email asking my manager for Friday off"
PREFIX = 14_000


@pytest.fixture
def clock():
    yield lambda seconds: recorded_time.set(time.time() + seconds)
    recorded_time.set(None)


def say(host, text, prompt, cached=0, thought=100, session="session", **route):
    """A turn whose request has `prompt` tokens, of which the provider reports `cached`."""
    turn = host.turn(text, session=session)
    messages = [{"role": "system", "content": "word" * PREFIX}]
    if thousands := (prompt - PREFIX) // 1_000:
        messages += [{"role": "user", "content": "go"}, *[{"role": "assistant", "content": "word" * 1_000}] * thousands]
    messages.append({"role": "user", "content": text})
    level = turn.request({"messages": messages, "reasoning_effort": "high"}, **route)["reasoning_effort"]
    turn.respond(
        input_tokens=prompt - cached, cache_read_tokens=cached, output_tokens=thought, reasoning_tokens=thought
    )
    turn.finish()
    return level


def test_thanks_in_a_long_warm_conversation_keeps_the_level_and_asks_nobody(switchyard, jev):
    host = switchyard(["effort"], jev=jev)
    host.prepare()
    say(host, HARD, 80_000, cached=70_000)
    assert say(host, "thanks", 80_100, cached=80_000) == "high"
    receipt = host.receipts("effort", "before_request")[-1]
    assert (receipt.reason, receipt.detail["cache_warm_at"]) == ("kept_requested_cache_cost", "high")
    for vague in ("look at the notes", "check the draft", "tidy the notes"):
        say(host, vague, 80_200, cached=80_100)
    assert "kept_requested_unsure" in [receipt.reason for receipt in host.receipts("effort", "decide_turn")]
    assert jev.requests == []


def test_a_short_conversation_is_lowered_freely(switchyard):
    host = switchyard(["effort"])
    say(host, HARD, 14_010, cached=14_000)
    assert say(host, "thanks", 14_400, cached=14_000) == "low"


def test_a_warm_low_cache_is_kept_for_easy_turns_and_given_up_for_hard_ones(switchyard):
    host = switchyard(["effort"])
    assert say(host, "hi", 14_000) == "low"
    assert [say(host, text, 60_000, cached=50_000) for text in ("thanks", HARD)] == ["low", "high"]


def test_a_route_that_shows_it_has_no_cache_is_lowered_at_any_length(switchyard):
    host = switchyard(["effort"])
    assert [say(host, text, 80_000) for text in (HARD, "thanks", "thanks")] == ["high", "high", "low"]


@pytest.mark.parametrize(("provider", "level"), [("custom", "high"), ("lmstudio", "high"), ("openrouter", "low")])
def test_a_self_hosted_server_that_reports_no_cache_is_not_made_to_read_the_prompt_again(
    switchyard, clock, provider, level
):
    host = switchyard(["effort"])
    turn = host.turn(HARD)
    turn.request(provider=provider)
    clock(20)
    turn.respond(input_tokens=PREFIX, output_tokens=100)
    turn.finish()
    for prompt in (PREFIX, 80_000):
        levels = [say(host, text, prompt, provider=provider) for text in (HARD, HARD, "thanks")]
        assert levels == ["high", "high", level]


@pytest.mark.parametrize(("thought", "level"), [(20, "high"), (3_000, "medium")])
def test_a_step_down_while_reading_must_be_paid_for_by_the_turns_own_thinking(thought, level):
    progress = Progress(reading_rounds=3, thought=thought)
    unsure, dial = Verdict("keep", "kept_requested_unsure", 0.6), Dial("high", ("low", "medium", "high"))
    assert choose(unsure, progress, dial, Stake(1_200, "high"), steps=True, may_raise=False).level == level


def test_one_miss_does_not_disprove_a_cache(switchyard):
    host = switchyard(["effort"])
    say(host, HARD, 80_000, cached=70_000)
    assert [say(host, "thanks", 80_000) for _ in range(2)] == ["high", "high"]


@pytest.mark.parametrize(
    ("prompt", "cached", "level"), [(80_000, 0, "medium"), (17_000, 14_000, "medium"), (80_000, 14_000, "high")]
)
def test_a_cold_conversation_is_lowered_unless_the_way_back_is_known_to_cost_more(
    switchyard, clock, prompt, cached, level
):
    host = switchyard(["effort"])
    say(host, HARD, prompt, cached)
    clock(3_700)
    assert say(host, ROUTINE, prompt) == level


def test_a_conversation_resumed_by_a_new_process_is_taken_to_be_warm(switchyard):
    host = switchyard(["effort"])
    say(host, HARD, 80_000, cached=70_000)
    resumed = type(host)(host.path)
    resumed.start()
    assert say(resumed, "thanks", 80_000) == "high"
    resumed.close()


def test_a_route_that_loses_the_system_prompt_at_each_change_stops_being_lowered_freely(switchyard):
    host = switchyard(["effort"])
    say(host, HARD, 14_010, cached=14_000)
    assert [say(host, text, 14_100) for text in ("thanks", HARD, "thanks")] == ["low", "high", "high"]


def test_openai_is_known_to_cache_each_level_apart(switchyard):
    host = switchyard(["effort"])
    say(host, HARD, 14_010, cached=14_000, provider="openai")
    assert say(host, "thanks", 14_100, provider="openai") == "high"


def test_on_openai_only_a_greeting_risks_the_system_prompt(switchyard, clock):
    host = switchyard(["effort"])
    assert say(host, ROUTINE, 14_010, session="a", provider="openai") == "high"
    assert say(host, "hi", 14_010, cached=14_000, session="b", provider="openai") == "low"
    clock(3_700)
    assert say(host, "hi", 14_010, session="c", provider="openai") == "high"


def test_a_model_that_thinks_at_length_is_worth_a_miss(switchyard):
    host = switchyard(["effort"])
    say(host, HARD, 24_000, cached=20_000)
    levels = [say(host, ROUTINE, 24_000, cached=23_000, thought=30_000) for _ in range(10)]
    assert (levels[0], levels[-1]) == ("high", "medium")


def test_the_thinking_saved_and_the_tokens_missed_are_both_counted(switchyard):
    host = switchyard(["effort"])
    say(host, "hi", 14_000, cached=14_000, thought=200)
    say(host, "hi", 17_000, cached=14_000, thought=0)
    say(host, HARD, 17_000, cached=14_000)
    amounts = host.kit("effort").summary().where(feature="effort").total.amounts
    assert amounts == {"saved_output_tokens": 300, "cache_missed_tokens": 3_000}


@settings(derandomize=True)
@given(
    st.integers(0, 10**6), st.integers(0, 10**6), st.sampled_from(["low", "medium"]), st.sampled_from([None, "high"])
)
def test_more_at_stake_never_makes_lowering_more_likely(tokens, more, need, warm_at):
    if cheapest([need], "high", need, Stake(tokens, warm_at)) == "high":
        assert cheapest([need], "high", need, Stake(tokens + more, warm_at)) == "high"
