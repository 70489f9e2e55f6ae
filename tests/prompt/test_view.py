"""One view for three wire formats, and edits that come back out as they went in."""

import copy
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hermes_switchyard.prompt import (
    FIVE_MINUTES,
    ONE_HOUR,
    AppendTo,
    MarkCache,
    MarkEffort,
    Prompt,
    Quote,
    ReplaceArguments,
    ReplaceInSystem,
    ReplaceResult,
    ReplaceTool,
    Route,
    SetEffort,
    SplitSystem,
    edited,
    render,
    stored,
)

RESULT = json.dumps({"content": "first\nsecond\nthird"})
STEPS = [("read it", [("a", {"path": "x"}, RESULT)]), ("", [("b", {"path": "y"}, "B")])]

texts = st.text(min_size=1, max_size=12)
calls = st.lists(st.tuples(st.just("call_0"), st.fixed_dictionaries({"path": texts}), texts), min_size=1, max_size=1)
conversations = st.lists(st.tuples(texts, calls), min_size=1, max_size=4)


def seen(prompt):
    return [(b.kind, json.loads(b.text) if b.kind == "call" else b.text, b.marker) for b in prompt.blocks]


def test_every_format_reads_the_same(wire):
    prompt = Prompt.read(wire.body(STEPS), wire.route)
    assert [(block.kind, block.step, block.tool) for block in prompt.blocks[2:]] == [
        ("user", 0, ""),
        *((kind, step, "read_file") for step in (1, 2) for kind in ("call", "result")),
    ]
    assert (prompt.effort.level, prompt.steps, prompt.history_start) == ("high", 2, 2)
    assert prompt.system.endswith("Monday.")
    assert [tool.name for tool in prompt.tools] == ["read_file"]


@settings(derandomize=True, max_examples=40, deadline=None)
@given(conversations, st.booleans(), st.randoms(use_true_random=False))
def test_what_is_sent_is_what_the_view_showed_and_the_original_is_untouched(wire, steps, marked, random):
    body = wire.body(steps, marked)
    before, plain = copy.deepcopy(body), Prompt.read(body, wire.route)
    possible = [
        ReplaceTool.of(plain.tools[0], "Brief.", {"type": "object"}),
        ReplaceInSystem("Monday", "Friday"),
        SetEffort("low"),
        *(ReplaceResult.of(block, ["[", Quote("", 0, 2), "]"]) for block in plain.of_kind("result")),
        *(ReplaceArguments.of(block, {"path": [Quote("path", 0, 1), "…"]}) for block in plain.of_kind("call")),
        *(AppendTo(block.ref, " +") for block in plain.blocks if block.kind in ("user", "result")),
    ]
    if wire.api_mode != "codex_responses":
        possible += [SplitSystem("\nToday"), MarkCache({block.ref: ONE_HOUR for block in plain.blocks[-3:]})]
    prompt = edited(plain, [edit for edit in possible if random.random() < 0.5])

    sent = Prompt.read(render(prompt), wire.route)

    assert (seen(sent), sent.effort.level) == (seen(prompt), prompt.effort.level)
    assert body == before


def test_a_quote_is_stored_without_the_text_that_it_quotes(wire):
    plain = Prompt.read(wire.body(STEPS), wire.route)
    text = stored.dump(ReplaceResult.of(plain.of_kind("result")[0], ["kept: ", Quote("content", 6, 12)]))
    assert "second" not in text
    assert edited(plain, [stored.load(text)]).of_kind("result")[0].text == "kept: second"


def test_an_edit_lapses_once_hermes_has_changed_its_subject(wire):
    plain = Prompt.read(wire.body(STEPS), wire.route)
    edit = ReplaceResult.of(plain.of_kind("result")[0], "[set aside]")
    pruned = Prompt.read(wire.body([("read it", [("a", {"path": "x"}, "[pruned]")])]), wire.route)
    assert edited(pruned, [edit]).of_kind("result")[0].text == "[pruned]"


def test_markers_that_a_provider_would_refuse_are_refused_here(formats):
    plain = Prompt.read(formats["anthropic"].body(STEPS), formats["anthropic"].route)
    first, last = plain.blocks[1].ref, plain.blocks[-1].ref
    for lives in ({first: FIVE_MINUTES, last: ONE_HOUR}, {block.ref: FIVE_MINUTES for block in plain.blocks}):
        with pytest.raises(ValueError, match="cache markers"):
            edited(plain, [MarkCache(lives)])


def test_a_result_keeps_its_image_when_added_to_and_loses_it_when_replaced(formats):
    image = {"type": "image", "source": {"data": "AAAA"}}
    wire = formats["anthropic"]
    plain = Prompt.read(wire.body([("look", [("a", {}, [{"type": "text", "text": "a page"}, image])])]), wire.route)
    result = plain.blocks[-1]
    contents = [
        render(edited(plain, [edit]))["messages"][-1]["content"][0]["content"]
        for edit in (AppendTo(result.ref, "!"), ReplaceResult.of(result, "gone"))
    ]
    assert contents == [[{"type": "text", "text": "a page!"}, image], "gone"]


@pytest.mark.parametrize(
    "body", [{"messages": [None]}, {"messages": "hi"}, {"messages": [{"role": "user"}], "tools": [1]}]
)
def test_a_request_that_is_not_understood_goes_out_as_it_came(body):
    prompt = Prompt.read(body, Route(api_mode="chat_completions"))
    assert render(edited(prompt, [ReplaceInSystem("h", "x"), MarkCache({})])) == body


@pytest.mark.parametrize(
    ("name", "binds"),
    [
        ("claude-opus-5-5", True),
        ("anthropic/claude-fable-5.1", True),
        ("gpt-6-sol", True),
        ("claude-opus-5", False),
        ("claude-opus-5-20260301", False),
        ("claude-sonnet-4-5", False),
        ("gpt-5.6", False),
    ],
)
def test_which_models_bind_their_thinking(name, binds):
    assert Prompt.read({}, Route(model=name)).binds_thinking is binds


@pytest.mark.parametrize("name", ["anthropic", "responses"])
def test_an_effort_marker_holds_for_one_turn(formats, name):
    wire = formats[name]
    plain = Prompt.read(wire.body([*STEPS, ("and now?", [])]), wire.route)
    prompt = edited(plain, [MarkEffort(plain.of_kind("user")[0].ref, "low", "high", wire.route.model)])
    order = [block.text for block in prompt.blocks if block.kind in ("user", "effort")]
    assert order == ["low", "read it", "high", "and now?"]
    assert json.dumps(render(prompt)).count('{"effort": "') == 3


def test_every_block_has_its_own_ref_though_calls_share_an_id_and_the_system_prompt_is_split_twice(wire):
    plain = Prompt.read(wire.body([("go", [("0", {"path": "x"}, "X"), ("0", {"path": "y"}, "Y")])], True), wire.route)
    prompt = edited(plain, [SplitSystem("\nToday"), SplitSystem("Monday")])
    assert len(prompt.positions) == len(prompt.blocks)
    assert [prompt.block("result", call.key).text for call in prompt.of_kind("call")] == ["X", "Y"]


@settings(max_examples=30, deadline=None, derandomize=True)
@given(steps=st.lists(st.tuples(texts, calls), min_size=4, max_size=9), marked=st.booleans(), data=st.data())
def test_a_request_reads_the_same_after_an_earlier_one_whatever_changed(wire, steps, marked, data):
    earlier = Prompt.read(wire.body(steps[:-1], marked), wire.route)
    if data.draw(st.booleans()):
        del steps[data.draw(st.integers(0, len(steps) - 1))]
    body = wire.body(steps, data.draw(st.booleans()))
    assert Prompt.read(body, wire.route, after=earlier).blocks == Prompt.read(body, wire.route).blocks
