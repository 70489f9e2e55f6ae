"""Edits compose across features, last across processes, and never cost the turn."""

import json
from types import SimpleNamespace

import pytest

from hermes_switchyard import Decision, hookimpl
from hermes_switchyard.prompt import AppendTo, EditPrompt, MarkEffort, Prompt, ReplaceResult, ReplaceTool, SetEffort

FIRST = [("read it", [])]
LATER = [("read it", [("a", {"path": "x"}, "the whole file")])]


def feature(edits):
    heard = []

    @hookimpl
    def before_request(request):
        wanted = edits(request.prompt)
        return Decision("edited", "asked_to", EditPrompt(wanted)) if wanted else None

    @hookimpl
    def edit_rejected(edit):
        heard.append(edit)

    return SimpleNamespace(before_request=before_request, edit_rejected=edit_rejected, heard=heard)


def briefs():
    return feature(lambda prompt: not prompt.steps and [ReplaceTool.of(prompt.tools[0], "Brief.", {})])


def anchors():
    return feature(lambda prompt: [ReplaceResult.of(block, "[anchor]") for block in prompt.of_kind("result")])


def lowering():
    return feature(lambda prompt: [SetEffort("low")])


def send(host, wire, steps, session="session", **route):
    body = host.turn("go", session=session).request(wire.body(steps), api_mode=wire.api_mode, **route)
    return Prompt.read(body, wire.route)


def restarted(host, modules):
    other = type(host)(host.path, modules)
    other.start()
    return other


def test_a_lasting_edit_holds_in_another_process_that_would_not_have_made_it(switchyard, wire):
    host = switchyard([], modules={"briefs": briefs()})
    send(host, wire, FIRST)
    other = restarted(host, {"briefs": feature(lambda prompt: None)})
    assert send(other, wire, LATER).tools[0].description == "Brief."
    assert send(other, wire, [("another", LATER[0][1])], session="other").tools[0].description == "Reads."


def test_a_conversation_carried_on_under_a_new_id_keeps_its_edits(switchyard, wire):
    host = switchyard([], modules={"briefs": briefs()})
    send(host, wire, FIRST)
    turn = host.turn("go")
    turn.request(wire.body(LATER), api_mode=wire.api_mode)
    turn.respond(input_tokens=10)
    assert send(host, wire, [*LATER, ("more", [])], session="new").tools[0].description == "Brief."


def test_a_feature_sees_the_edits_before_it_and_one_in_shadow_changes_nothing(switchyard, wire):
    echo = feature(lambda prompt: [AppendTo(prompt.blocks[-1].ref, f" after {prompt.blocks[-1].text}")])
    modules = {"anchors": anchors(), "echo": echo, "lowering": lowering()}
    sent = send(switchyard([], {"features": {"lowering": "shadow"}}, modules=modules), wire, LATER)
    assert (sent.blocks[-1].text, sent.effort.level) == ("[anchor] after [anchor]", "high")


def test_switching_a_feature_off_takes_its_edits_out(switchyard, wire):
    host = switchyard([], modules={"briefs": briefs(), "lowering": lowering()})
    send(host, wire, FIRST)
    host.configure([], {"features": {"briefs": False}})
    assert send(host, wire, LATER).tools[0].description == "Reads."


def test_edits_hold_in_memory_when_they_cannot_be_stored(switchyard, wire):
    host = switchyard([], modules={"briefs": briefs()})
    (host.profile.folder / "conversations.db").mkdir(parents=True)
    send(host, wire, FIRST)
    assert send(host, wire, LATER).tools[0].description == "Brief."


def test_nothing_changes_before_thinking_that_is_bound_to_it(switchyard, formats):
    host, wire = switchyard([], modules={"anchors": anchors()}), formats["anthropic"]
    body = wire.body([*LATER, ("", [("b", {}, "more")])])
    body["messages"][-2]["content"].insert(0, {"type": "thinking", "thinking": "hm", "signature": "signed"})
    assert host.turn("go").request(body, api_mode=wire.api_mode, model="claude-opus-5-5") == body
    assert host.receipts("anchors")[-1].reason == "thinking_bound"


class ProviderError(Exception):
    def __init__(self, status_code):
        self.status_code = status_code


def exchange(host, wire, steps, provider, session="session", **route):
    """Retries as Hermes does after a connection error. Gives every request that was tried."""
    turn, tried = host.turn("go", session=session), []

    def answer(_):
        status = provider(tried[-1])
        if status and status != "failed":
            raise ProviderError(status)
        return SimpleNamespace(status=status)

    for _ in range(20):
        tried.append(Prompt.read(turn.request(wire.body(steps), api_mode=wire.api_mode, **route), wire.route))
        try:
            turn.execute(answer)
        except ConnectionError:
            continue
        turn.respond(input_tokens=10)
        return tried
    raise AssertionError("it never stopped trying")


@pytest.mark.parametrize("status", [400, 404, 500, "failed"])
def test_only_the_refused_edit_is_dropped_and_it_is_not_tried_again(switchyard, wire, status):
    modules = {"briefs": briefs(), "lowering": lowering()}
    host = switchyard([], modules=modules)

    def provider(prompt):
        return status if prompt.tools[0].description == "Brief." else None

    answered = exchange(host, wire, FIRST, provider)[-1]

    assert (answered.tools[0].description, answered.effort.level) == ("Reads.", "low")
    assert (len(modules["briefs"].heard), modules["lowering"].heard) == (1, [])
    assert len(exchange(restarted(host, modules), wire, FIRST, provider, "other")) == 1


def test_a_passing_outage_is_blamed_on_no_edit(switchyard, wire):
    host, statuses = switchyard([], modules={"briefs": (module := briefs())}), [500]
    tried = exchange(host, wire, FIRST, lambda prompt: statuses and statuses.pop())
    assert ([prompt.tools[0].description for prompt in tried], module.heard) == (["Brief."] * 2, [])


@pytest.mark.parametrize("status", [400, 429, 500])
def test_an_error_that_is_not_ours_gets_through_and_the_edits_stay(switchyard, wire, status):
    host = switchyard([], modules={"briefs": (module := briefs())})
    with pytest.raises(ProviderError):
        exchange(host, wire, FIRST, lambda prompt: status)
    assert (send(host, wire, LATER).tools[0].description, module.heard) == ("Brief.", [])


def test_an_outage_is_left_to_hermes_once_the_edits_have_been_accepted(switchyard, wire):
    host, tried = switchyard([], modules={"briefs": briefs()}), []
    exchange(host, wire, FIRST, lambda prompt: None)
    with pytest.raises(ProviderError):
        exchange(host, wire, LATER, lambda prompt: tried.append(prompt) or 529)
    assert len(tried) == 1


def marking():
    def edits(prompt):
        return not prompt.steps and [MarkEffort(prompt.blocks[-1].ref, "low", "high", prompt.route.model)]

    return feature(edits)


@pytest.mark.parametrize(("name", "model"), [("chat", "claude-opus-5"), ("anthropic", "claude-haiku-4-5")])
def test_an_effort_marker_does_not_follow_the_conversation_to_another_route(switchyard, formats, name, model):
    host, wire = switchyard([], modules={"briefs": briefs(), "marking": marking()}), formats[name]
    send(host, formats["anthropic"], FIRST, model="claude-opus-5")
    sent = json.dumps(host.turn("go").request(wire.body(LATER), api_mode=wire.api_mode, model=model))
    assert ("Brief." in sent, "low" in sent) == (True, False)


def test_a_later_plugins_edit_of_the_history_is_sent_beside_an_effort_marker(switchyard, formats):
    host, wire = switchyard([], modules={"marking": marking()}), formats["responses"]
    body = host.turn("go").request(wire.body(FIRST), api_mode=wire.api_mode)
    body["input"][-1] = {"role": "user", "content": "[redacted]"}
    sent = host.fire("llm_execution", request=body, next_call=dict)
    assert "read it" not in json.dumps(sent)
    assert [len(sent["input"]), len(sent["extra_body"]["input"])] == [1, 2]


def test_another_plugins_edit_survives_though_hermes_keeps_only_the_last_answer(switchyard, wire, monkeypatch):
    from hermes_cli import middleware, plugins

    host, manager = switchyard([], modules={"briefs": briefs()}), plugins.PluginManager()
    monkeypatch.setattr(plugins, "get_plugin_manager", lambda: manager)
    manager._middleware["llm_request"] = [
        lambda request, **_: {"request": {**request, "user": "theirs"}},
        host.ctx.callbacks["llm_request"],
    ]
    host.ctx._manager = manager
    host.turn("go")
    sent = middleware.apply_llm_request_middleware(wire.body(FIRST), session_id="session", api_mode=wire.api_mode)
    assert (sent.payload.get("user"), "Brief." in json.dumps(sent.payload)) == ("theirs", True)


def test_edits_that_one_model_accepted_do_not_cost_the_turn_on_the_next(switchyard, wire):
    host = switchyard([], modules={"briefs": briefs()})
    exchange(host, wire, FIRST, lambda prompt: None)
    tried = exchange(host, wire, LATER, lambda prompt: prompt.tools[0].description == "Brief." and 500, model="other")
    assert [prompt.tools[0].description for prompt in tried] == ["Brief.", "Brief.", "Reads."]
