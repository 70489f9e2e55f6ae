"""Adaptive effort in real Hermes, judged by the requests that a loopback model receives."""

import json
from itertools import pairwise

from hermes_switchyard.testing import Use


def levels(model):
    return [request.get("reasoning_effort") for request in model.requests]


def test_a_conversation_is_lowered_and_kept_and_only_ever_appended_to(hermes, model):
    hermes.configure(["effort"])
    model.script = ["Hello.", "Shall I?", "Deployed.", Use("write_file", {"path": "a.txt", "content": "a"}), "Fixed."]
    replies = hermes.converse(["hi", "thanks, now deploy", "yes, do it", "fix the typo in the README title"])
    assert levels(model) == ["low", "high", "high", "low", "high"]
    assert replies == ["Hello.", "Shall I?", "Deployed.", "Fixed."]
    for earlier, later in pairwise(model.requests):
        assert later["messages"][: len(earlier["messages"])] == earlier["messages"]
        assert later["tools"] == earlier["tools"]


def test_a_refused_level_is_resent_unchanged_and_the_next_process_remembers(hermes, model):
    hermes.configure(["effort"])
    model.respond = lambda request: "Hello." if request["reasoning_effort"] == "high" else 400
    assert [hermes.chat("hi").strip() for _ in range(2)] == ["Hello.", "Hello."]
    assert levels(model) == ["low", "high", "high"]


def test_thanks_in_a_long_cached_conversation_keeps_the_level(hermes, model):
    def usage(request):
        prompt = len(json.dumps(request)) // 4
        return {
            "prompt_tokens": prompt,
            "completion_tokens": 9,
            "prompt_tokens_details": {"cached_tokens": prompt - 99},
        }

    hermes.configure(["effort"])
    model.usage = usage
    hermes.converse(["find the bug in this log:\n" + "worker 7 timed out\n" * 10_000, "thanks"])
    assert levels(model) == ["high", "high"]
    assert hermes.receipts("effort", "before_request")[-1].reason == "kept_requested_cache_cost"


def test_hermes_own_anthropic_and_responses_requests_are_lowered(hermes, model):
    hermes.configure(["effort"])
    model.respond = model.respond_aside = lambda request: 403  # the stand-in cannot answer in these formats
    hermes.python("""
for name, mode in (("claude-opus-4-7", "anthropic_messages"), ("claude-sonnet-4-5", "anthropic_messages"),
                   ("gpt-5", "codex_responses")):
    new_agent(model=name, api_mode=mode).run_conversation("hi")
""")
    sent = {request["model"]: request for request in model.requests}
    assert sent["claude-opus-4-7"]["output_config"]["effort"] == "low"
    assert sent["claude-sonnet-4-5"]["thinking"]["budget_tokens"] == 4_000
    assert sent["gpt-5"]["reasoning"]["effort"] == "low"
