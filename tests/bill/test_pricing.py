"""What the replay charges, with toy features whose effect can be worked out by hand."""

import json
from types import SimpleNamespace

import pytest

from hermes_switchyard import AddContext, Block, Continue, Decision, Replace, hookimpl
from hermes_switchyard.prompt import EditPrompt, ProviderCache, ReplaceResult
from hermes_switchyard_bill._hermes import Head
from hermes_switchyard_bill.replay.player import Player, Stage
from hermes_switchyard_bill.replay.recordings import recording
from hermes_switchyard_bill.replay.runs import RULES

HEAD = Head(None, [], ["s" * 4_000], "5m", keeps_old_thinking=True)
SOURCE = 'def fare(zone):\n    return "zone_table_2024"[zone]\n' + "# padding\n" * 400
READ = ("read_file", {"path": "fares.py"}, json.dumps({"content": SOURCE}))
LIST = ("terminal", {"command": "ls"}, "fares.py")
PATCH = ("patch", {"path": "fares.py", "old_string": 'return "zone_table_2024"[zone]', "new_string": "pass"}, "ok")


def user(text="u" * 400, **fields):
    return {"role": "user", "content": text, **fields}


def reply(text="r" * 40, **fields):
    return {"role": "assistant", "content": text, **fields}


def working(*uses):
    messages = [user()]
    for tool, arguments, result in uses:
        call = {"id": "same", "function": {"name": tool, "arguments": json.dumps(arguments)}}
        messages += [reply("", tool_calls=[call]), {"role": "tool", "tool_call_id": "same", "content": result}]
    return [*messages, reply()]


def rewriting(rewrite):
    """A feature that rewrites the file's text once it is a step old."""

    def before_request(request):
        old = [b for b in request.prompt.of_kind("result") if b.step == 1 < request.prompt.steps]
        return Decision("edited", "old", EditPrompt([ReplaceResult.of(b, rewrite(b.original)) for b in old]))

    return before_request


@pytest.fixture
def play(switchyard):
    def play(messages, rules="anthropic", *, details=False, **hooks):
        toy = SimpleNamespace(**{name: hookimpl(hook) for name, hook in hooks.items()})
        host = switchyard([], modules={"toy": toy})
        stage = Stage(host, ProviderCache(), RULES[rules], "model", ["edits", "details"] if details else ["edits"])
        player = Player(stage, HEAD, recording("one", "test", "cli", messages), "session")
        list(player.play(1e9))
        assert "failed" not in {receipt.outcome for receipt in host.receipts()}
        return player.tally

    return play


@pytest.mark.parametrize(
    ("rules", "pause", "second_call"),
    [
        ("anthropic", 299, 110 + 110 * 1.25),
        ("anthropic", 301, 1210 * 1.25),
        ("automatic", 3599, 110 + 110),
        ("automatic", 3601, 1210),
        ("none", 1, 1210),
    ],
)
def test_each_kind_of_cache_is_priced_with_the_recorded_pauses(play, rules, pause, second_call):
    messages = [user(ts=0), reply(ts=0), user(ts=pause), reply(ts=pause, reasoning_chars=80)]
    first_call, output = 1100 * RULES[rules].write, (10 + 10 + 20) * 5
    assert play(messages, rules).cost == pytest.approx(first_call + second_call + output)


def test_injected_context_is_paid_for_on_every_later_call(play):
    def decide_turn(turn):
        return Decision("added", "always", AddContext("c" * 398))

    messages = working(LIST, LIST)
    assert play(messages, "none", decide_turn=decide_turn).cost - play(messages, "none").cost == 3 * 100


def test_a_held_call_costs_one_more_model_call_and_is_then_made(play):
    ran = []

    def before_tool(call):
        return Decision("held", "always", Block("Read the manual."))

    def after_tool(result):
        ran.append(result.status)

    tally = play(working(LIST), before_tool=before_tool, after_tool=after_tool)
    assert (tally.calls, tally.sent_back, ran) == (3, 1, ["blocked", "ok"])


def test_a_turn_that_is_sent_back_costs_one_more_model_call(play):
    def before_finish(draft):
        return Decision("continued", "unchecked", Continue("Run the tests."))

    assert play(working(PATCH), before_finish=before_finish).calls == 3
    assert play(working(LIST), before_finish=before_finish).calls == 2


@pytest.mark.parametrize(
    "edit",
    [
        PATCH,
        ("patch", {"mode": "patch", "patch": '@@\n-    return "zone_table_2024"[zone]\n+    pass'}, "ok"),
        ("write_file", {"path": "fares.py", "content": "def fare(zone):\n    pass\n"}, "ok"),
    ],
)
def test_an_edit_of_text_out_of_view_costs_a_call_and_the_text_again(play, edit):
    messages = working(READ, LIST, edit)
    plain, hiding = play(messages, "none"), play(messages, "none", before_request=rewriting(lambda text: "[gone]"))
    assert (plain.edits, plain.hidden_edits, plain.calls) == (1, 0, 4)
    assert (hiding.edits, hiding.hidden_edits, hiding.calls) == (1, 1, 5)
    assert hiding.cost > plain.cost


@pytest.mark.parametrize("rewrite", [lambda text: json.loads(text)["content"], lambda text: SOURCE[:60]])
def test_text_that_is_in_view_in_another_form_is_not_hidden(play, rewrite):
    tally = play(working(READ, LIST, PATCH), before_request=rewriting(rewrite))
    assert (tally.hidden_edits, tally.hidden_details, tally.calls) == (0, 0, 4)


def test_what_trimming_cut_is_out_of_view_too(play):
    def edit_tool_result(result):
        return Decision("trimmed", "long", Replace(result.text[:20])) if len(result.text) > 1_000 else None

    assert play(working(READ, PATCH), edit_tool_result=edit_tool_result).hidden_edits == 1


def test_other_hidden_details_are_counted_and_charged_when_asked(play):
    messages = working(READ, LIST, ("terminal", {"command": "grep -r zone_table_2024 ."}, ""))
    counted, charged = (
        play(messages, details=on, before_request=rewriting(lambda _: "[gone]")) for on in (False, True)
    )
    assert (counted.hidden_details, counted.calls, charged.calls) == (1, 4, 5)
