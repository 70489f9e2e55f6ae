import contextvars
import json
from types import SimpleNamespace

import pytest

from hermes_switchyard import REMOVE, AddContext, Advise, Decision, EditRequest, Feature, Replace, Tool, ToolError


@pytest.fixture
def injector(feature):
    return lambda text, **more: feature(decide_turn=lambda: Decision("added", "always", AddContext(text), **more))


def test_all_questions_go_in_one_request_with_the_most_text_any_asker_may_send(switchyard, jev, asker):
    jev.answers = {"a.sure": 0.1, "b.sure": 0.9}
    host = switchyard(jev=jev, modules={"a": asker(50), "b": asker(300, state={"flag": True})})
    assert host.turn("word " * 1000).context == "noul 0.1\n\nnoul 0.9"
    [request] = jev.requests
    assert 250 < len(request["state"].pop("request")) <= 300
    assert request["state"] == {"flag": True}
    assert [receipt.tier for receipt in host.receipts(event="decide_turn")] == ["jev", "jev"]


def test_the_longest_deadline_holds_and_a_late_answer_is_never_applied(switchyard, jev, asker):
    jev.delay = 0.5
    assert switchyard(jev=jev, modules={"a": asker(deadline=0.1), "b": asker()}).turn("hi").context.count("noul") == 2
    assert switchyard(jev=jev, modules={"a": asker(deadline=0.1)}).turn("hi").context == ""


def test_one_features_refused_answer_leaves_the_others_standing(switchyard, jev, asker):
    jev.answers = {"a.sure": {"type": "refusal"}}
    host = switchyard(jev=jev, modules={"a": asker(), "b": asker()})
    assert host.turn("hi").context == "noul 0.5"
    assert host.receipts("a")[0].reason == "invalid_response"


@pytest.mark.parametrize("limit", [10_000, 3_000])
def test_features_share_hermess_limit_on_context(switchyard, injector, limit):
    modules = {
        "a": injector(lambda room: "a" * room),
        "b": injector("b" * 2000),
        "c": injector(lambda room: "c" * room),
    }
    context = switchyard(modules=modules, config={"hooks": {"output_spill": {"max_chars": limit}}}).turn("hi").context
    assert (len(context), context.count("b")) == (limit, 2000)
    assert abs(context.count("a") - context.count("c")) <= 1


@pytest.mark.parametrize(
    ("message", "text", "reason"),
    [("hi", "x" * 10_001, "no_room_for_context"), ([{"type": "image_url"}], "x", "message_has_images")],
    ids=["too long", "image"],
)
def test_context_that_cannot_reach_the_model_is_not_recorded_as_added(switchyard, injector, message, text, reason):
    applied = []
    host = switchyard(modules={"a": injector(text, on_applied=lambda: applied.append(1))})
    assert (host.turn(message).context, applied) == ("", [])
    assert [(receipt.outcome, receipt.reason) for receipt in host.receipts("a")] == [("not_delivered", reason)]


@pytest.mark.parametrize(
    ("platform", "reply", "shown"),
    [
        ("telegram", "Hi.", True),
        ("slack", "[A link](https://example.com)", True),
        ("telegram", '{"a": 1}', False),
        ("telegram", "[1, 2]", False),
        ("telegram", "[SILENT]", False),
        ("telegram", "NO_REPLY", False),
        *((platform, "Hi.", False) for platform in ("", "cli", "cron", "api_server", "subagent", "my-app")),
    ],
)
def test_a_line_reaches_only_a_person(switchyard, injector, platform, reply, shown):
    turn = switchyard(modules={"a": injector("x", line="A: seen")}).turn("hi", platform=platform)
    assert turn.finish(reply) == (f"{reply}\n\nA: seen" if shown else reply)


@pytest.mark.parametrize("wrap", [str, lambda text: [{"type": "text", "text": text}]])
def test_a_stored_line_is_not_sent_back_to_the_model(switchyard, feature, wrap):
    host = switchyard(modules={"a": feature(Feature(line_pattern="A: .*"), before_request=lambda: None)})
    messages = [{"role": role, "content": wrap("Hi.\n\nA: seen")} for role in ("user", "assistant")]
    sent = host.turn("hi").request({"messages": messages})["messages"]
    assert [message["content"] for message in sent] == [wrap("Hi.\n\nA: seen"), wrap("Hi.")]


def test_a_gateways_message_with_images_is_known_by_its_history(switchyard, injector):
    host = switchyard(modules={"a": injector("text")})
    sent = {"role": "user", "content": [{"type": "text", "text": "what is this?"}, {"type": "image_url"}]}
    assert host.turn("what is this?", conversation_history=[sent]).context == ""
    assert host.receipts("a")[0].reason == "message_has_images"


def test_a_background_review_is_left_alone_on_any_thread(switchyard, injector):
    from tools.skill_provenance import set_current_write_origin

    host, review = switchyard(modules={"a": injector("text")}), contextvars.copy_context()
    review.run(set_current_write_origin, "background_review")
    assert (review.run(host.turn, "review the skills").context, host.turn("hi").context) == ("", "text")


def test_a_background_tasks_line_stays_out_of_the_users_stream(switchyard, injector):
    host, streamed = switchyard(modules={"a": injector("text", line="A: here")}), []
    agent = SimpleNamespace(session_id="user", stream_delta_callback=streamed.append)
    host.ctx._manager = SimpleNamespace(_cli_ref=SimpleNamespace(agent=agent))
    replies = [host.turn("hi", platform="cli", session=session).finish() for session in ("task", "user")]
    assert (replies, streamed) == (["Done.\n\nA: here", "Done."], ["\n\nA: here"])


def test_an_edit_changes_only_fields_that_are_present(switchyard, feature):
    edit = EditRequest({("reasoning", "effort"): "low", ("absent",): 1, ("tools",): REMOVE})
    turn = switchyard(modules={"a": feature(before_request=lambda: Decision("edited", "r", edit))}).turn("hi")
    assert turn.request({"reasoning": {"effort": "high"}, "tools": []}) == {"reasoning": {"effort": "low"}}


def test_an_edit_is_not_blamed_when_the_original_is_refused_too(switchyard, feature):
    class RefusalError(Exception):
        status_code = 400

    def refuse(request):
        raise RefusalError

    edit = Decision("edited", "r", EditRequest({("reasoning_effort",): "low"}))
    host = switchyard(modules={"a": feature(before_request=lambda: edit)})
    turn = host.turn("hi")
    for effort, error in (("low", ConnectionError), ("high", RefusalError)):
        assert turn.request()["reasoning_effort"] == effort
        with pytest.raises(error):
            turn.execute(refuse)
    turn.execute(lambda request: "answered at last")
    assert [receipt.outcome for receipt in host.receipts("a")] == ["edited"]


def test_replacements_chain_and_advice_keeps_json_valid(switchyard, feature):
    modules = {
        "a": feature(edit_tool_result=lambda: Decision("advised", "r", Advise("Try again"))),
        "b": feature(edit_tool_result=lambda result: Decision("cut", "r", Replace(result.text.replace("long", "b")))),
        "c": feature(edit_tool_result=lambda result: Decision("cut", "r", Replace(result.text.replace("b", "c")))),
    }
    result = switchyard(modules=modules).turn("hi").after_tool("terminal", {}, {"output": "long"})
    assert json.loads(result) == {"output": "c", "switchyard_advice": "Try again"}


def test_a_tool_is_validated_recorded_and_advertised_without_its_bounds(switchyard, feature):
    def run(kit, call):
        if call.args["text"] == "no":
            raise ToolError("execution_failed", "it said no")
        return Decision("echoed", "asked", {"echo": call.args["text"]})

    fields = {"text": {"type": "string", "maxLength": 3}, "rare": {"type": "integer", "x-hidden": True}}
    tool = Tool("echo", "Echo.", {"type": "object", "properties": fields, "required": ["text"]}, run)
    host = switchyard(modules={"a": feature(tools=lambda: [tool])})

    assert host.visible_tools()["echo"]["parameters"]["properties"] == {"text": {"type": "string"}}
    result = host.call_tool("echo", {"text": "hi"})
    assert (result["echo"], result["tier"], result["receipt_id"]) == ("hi", "device", host.receipts("a")[0].id)
    bad_calls = [{}, {"text": "too long"}, {"text": "hi", "rare": "x"}, {"text": "no"}]
    assert [host.call_tool("echo", args)["error"]["reason"] for args in bad_calls] == [
        "'text' is a required property",
        "text must satisfy maxLength 3",
        'rare must satisfy type "integer"',
        "it said no",
    ]


def test_outcomes_are_labelled_as_turns_run(switchyard, injector):
    host = switchyard(modules={"a": injector("x")})
    turn = host.turn("run the tests")
    turn.after_tool("terminal", {}, {"exit_code": 1})
    turn.finish()
    host.turn("No, I meant the other ones")
    assert [receipt.amounts for receipt in host.receipts("kernel", "labels")] == [
        {"turn_completed": 1, "tool_error_in_turn": 1},
        {"next_turn_user_correction": 1},
    ]
