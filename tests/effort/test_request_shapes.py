"""Each route's own field changes, to a value that the route accepts, and nothing else does."""

import pytest

from hermes_switchyard import Route
from hermes_switchyard.prompt import Prompt
from hermes_switchyard_effort.dial import find_dial

SHAPES = {
    "mock-1": lambda level: {"reasoning_effort": level},
    "anthropic/claude-sonnet-4.5": lambda level: {"extra_body": {"reasoning": {"enabled": True, "effort": level}}},
    "anthropic/claude-opus-4.7": lambda level: {"verbosity": level},
    "gpt-5": lambda level: {"reasoning": {"effort": level, "summary": "auto"}, "verbosity": "high"},
    "claude-opus-4-7": lambda level: {"thinking": {"type": "adaptive"}, "output_config": {"effort": level}},
    "claude-sonnet-4-5": lambda level: {
        "thinking": {"type": "enabled", "budget_tokens": {"high": 16_000, "low": 4_000}[level]},
        "max_tokens": 64_000,
    },
    "gemini-3-pro": lambda level: {"extra_body": {"thinking_config": {"thinkingLevel": level}}},
    "gemini-3-flash": lambda level: {
        "extra_body": {"extra_body": {"google": {"thinking_config": {"thinking_level": level}}}}
    },
}


@pytest.mark.parametrize("model", SHAPES)
def test_a_greeting_lowers_the_routes_own_field(switchyard, model):
    turn = switchyard(["effort"]).turn("hi")
    assert turn.request(SHAPES[model]("high"), model=model) == SHAPES[model]("low")


@pytest.mark.parametrize(
    ("body", "route", "reason"),
    [
        ({"messages": []}, {}, "no_host_effort"),
        ({"reasoning_effort": "turbo"}, {}, "no_host_effort"),
        ({"reasoning": "high", "extra_body": None}, {}, "no_host_effort"),
        ({"verbosity": "high"}, {"model": "gpt-5"}, "no_host_effort"),
        ({"reasoning_effort": "none"}, {}, "reasoning_disabled"),
        ({"extra_body": {"reasoning": {"enabled": False, "effort": "high"}}}, {}, "reasoning_disabled"),
        ({"reasoning_effort": "low"}, {}, "no_room"),
        ({"reasoning_effort": "minimal"}, {}, "no_room"),
        ({"thinking": {"type": "enabled", "budget_tokens": 1_024}}, {}, "no_room"),
        ({"reasoning_effort": "high"}, {"model": "glm-5.2"}, "no_room"),
        ({"reasoning_effort": "high"}, {"api_mode": "bedrock_converse"}, "unsupported_route"),
    ],
)
def test_a_request_with_nothing_to_lower_is_untouched(switchyard, body, route, reason):
    host = switchyard(["effort"])
    turn = host.turn("hi")
    assert turn.request(body, **route) == body
    turn.respond(input_tokens=10, output_tokens=10)
    turn.finish()
    assert [receipt.reason for receipt in host.receipts("effort")] == ["local_trivial", reason]


def test_gemini_pro_is_never_offered_medium():
    assert find_dial(Prompt.read(SHAPES["gemini-3-pro"]("high"), Route(model="gemini-3-pro"))).below == ("low",)


def test_a_thinking_budget_is_never_raised_past_max_tokens():
    body = SHAPES["claude-sonnet-4-5"]("high")
    assert find_dial(Prompt.read(body, Route())).above == ("xhigh",)
    assert find_dial(Prompt.read(body | {"max_tokens": 20_096}, Route())).above == ()


@pytest.mark.parametrize("name", ["deepseek-v4-pro", "moonshotai/kimi-k3"])
def test_a_level_that_the_model_runs_as_the_cap_is_not_sent(switchyard, name):
    host = switchyard(["effort"])
    turn = host.turn("write a short email asking my manager for Friday off")
    assert turn.request({"reasoning_effort": "high"}, model=name) == {"reasoning_effort": "high"}
    turn.respond(input_tokens=10, output_tokens=900)
    assert [receipt.amounts for receipt in host.receipts("effort") if receipt.amounts] == []
