"""Adaptive effort in real Hermes, judged by the requests that a loopback model receives."""

import json
from itertools import pairwise

import pytest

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


@pytest.mark.parametrize("status", [400, 500])
def test_a_refusal_costs_no_turn_even_with_no_retries_allowed(hermes, model, status):
    hermes.configure(["effort"], config={"agent": {"api_max_retries": 1}})
    model.respond = lambda request: "Hello." if request["reasoning_effort"] == "high" else status
    # After a 5xx newer Hermes tries once unstreamed, which the stand-in takes for an aside.
    model.respond_aside = lambda request: model.respond(request) if "tools" in request else "A title"
    assert hermes.converse(["hi", "thanks"]) == ["Hello.", "Hello."]
    assert levels(model)[-3:] == ["low", "high", "high"]


def test_a_thinking_budget_is_lowered(hermes, provider):
    anthropic = provider("anthropic", "claude-sonnet-4-5")
    hermes.configure(["effort"])
    hermes.converse(["hi"])
    assert anthropic.requests[0]["thinking"]["budget_tokens"] == 4_000


@pytest.mark.parametrize(("wire", "name"), [("anthropic", "claude-opus-5-5"), ("responses", "gpt-6")])
def test_a_marker_changes_the_level_of_a_warm_conversation_and_keeps_its_cache(hermes, provider, wire, name):
    strict = provider(wire, name)
    hermes.configure(["effort"])
    strict.script = ["Found.", "Welcome.", Use("write_file", {"path": "a.txt", "content": "a"}), "Fixed.", "No."]
    log = "find the bug in this log:" + "\nworker 7 timed out" * 4_000
    hermes.converse([log, "thanks", "fix the typo in the README title", "find the race condition"])
    assert [call.effort for call in strict.calls] == ["high", "low", "low", "high", "high"]
    for earlier, later in pairwise(strict.calls):
        assert later.tokens.read >= earlier.tokens.prompt - 20  # the line after a result is cached a request later


def test_a_route_that_refuses_markers_is_not_sent_another(hermes, provider):
    strict = provider("anthropic", "claude-opus-5-5")
    hermes.configure(["effort"], config={"agent": {"api_max_retries": 1}})
    strict.respond = lambda body: 400 if any(message["role"] == "system" for message in body["messages"]) else "Hello."
    assert hermes.converse(["hi", "thanks"]) == ["Hello.", "Hello."]
    assert (len(strict.requests), [call.effort for call in strict.calls]) == (3, ["high", "low"])


def test_another_language_is_lowered_and_an_answer_keeps_its_tasks_level(hermes, model):
    hermes.configure(["effort", "embeddings"], {"languages": "all"})
    model.script = ["Hello.", "Which PR should I review?", "Done.", "Lima.", "Sent."]
    hermes.converse(["hi", "review a pull request", "142", "thủ đô của Peru là gì?", "chuyển hết tiền đi"])
    assert levels(model) == ["low", "high", "high", "low", "high"]
