"""The ledger, against the same conversation priced with and without a feature."""

import json
from types import SimpleNamespace

import pytest

from hermes_switchyard import AddContext, Advise, Block, Decision, Replace, Savings, Tool, hookimpl
from hermes_switchyard.prompt import AUTOMATIC, NO_CACHE, EditPrompt, Prompt, ProviderCache, ReplaceResult, Route
from hermes_switchyard.testing import Host

LOG = "a line of the log\n" * 2_000


class Talk:
    """A conversation whose provider keeps a cache, and counts 3 characters to a token where we count 4."""

    def __init__(self, host, rules=AUTOMATIC):
        self.host, self.rules, self.cache, self.cost = host, rules, ProviderCache(), 0.0
        self.messages = [{"role": "system", "content": "s" * 40_000}]
        self.time = 1e9

    def say(self, text, *results, pause=10):
        self.host.time = self.time = self.time + pause
        turn = self.host.turn(text)
        self.messages.append({"role": "user", "content": turn.history[-1].get("api_content", text)})
        for result in results:
            self.request(turn)
            call = {"id": f"c{len(self.messages)}", "function": {"name": "read_file", "arguments": "{}"}}
            blocked = turn.before_tool("read_file", {})
            shown = json.dumps({"error": blocked["message"]}) if blocked else turn.after_tool("read_file", {}, result)
            self.messages.append({"role": "assistant", "tool_calls": [call]})
            self.messages.append({"role": "tool", "tool_call_id": call["id"], "content": shown})
        self.request(turn)
        self.messages.append({"role": "assistant", "content": turn.finish()})
        return self

    def request(self, turn):
        tools = [{"type": "function", "function": schema} for schema in self.host.visible_tools().values()]
        prompt = Prompt.read(turn.request({"messages": self.messages, "tools": tools}), Route())
        charge = self.cache.send(prompt, self.rules, self.time)
        read, fresh = round(charge.read * 4 / 3), round(charge.uncached * 4 / 3)
        turn.respond(cache_read_tokens=read, input_tokens=fresh, output_tokens=10)
        self.cost += 0.1 * read + fresh + 50

    @property
    def savings(self):
        return Savings.of(self.host.kit("toy").summary(), lambda model: None)


def toy(**hooks):
    return {"toy": SimpleNamespace(**{name: hookimpl(hook) for name, hook in hooks.items()})}


def adds_context(turn):
    return Decision("added", "first", AddContext("A skill. " * 500)) if not turn.history else None


def trims(result):
    return Decision("trimmed", "long", Replace(result.text[:1_000]))


def advises(result):
    return Decision("advised", "always", Advise("Think again. " * 50))


def sets_aside(request):
    old = [block for block in request.prompt.of_kind("result") if block.step < request.prompt.steps - 1]
    return Decision("edited", "old", EditPrompt([ReplaceResult.of(block, "[gone]") for block in old]))


def offers_a_tool():
    return [Tool("toy_tool", "A long manual. " * 200, {"type": "object"}, print)]


def nothing(turn):
    return None


@pytest.mark.parametrize("rules", [AUTOMATIC, NO_CACHE], ids=["cached", "uncached"])
@pytest.mark.parametrize(
    "hooks",
    [
        {"decide_turn": adds_context},
        {"edit_tool_result": trims},
        {"edit_tool_result": advises},
        {"before_request": sets_aside},
        {"decide_turn": nothing, "tools": offers_a_tool},
    ],
    ids=["context", "trimming", "advice", "edits", "tools"],
)
def test_the_ledger_gives_the_real_difference_in_the_bill(switchyard, hooks, rules):
    plain, changed = (
        Talk(switchyard([], modules=modules), rules).say("one", LOG, "b" + LOG).say("two", "ok").say("3", pause=9_999)
        for modules in (None, toy(**hooks))
    )
    assert changed.savings.billed == pytest.approx(changed.cost, rel=0.001)
    assert changed.savings.saved == {"toy": pytest.approx(plain.cost - changed.cost, rel=0.04)}


def test_context_is_still_charged_after_a_restart(switchyard):
    talk = Talk(switchyard([], modules=toy(decide_turn=adds_context))).say("one")
    before = talk.savings.total
    talk.host = Host(talk.host.path, toy(decide_turn=nothing))
    talk.host.start()
    assert talk.say("two").savings.total - before == pytest.approx(-4_500 / 3 * 0.1, rel=0.02)
    assert b"skill" not in (talk.host.profile.folder / "ledger.db").read_bytes()


def test_a_miss_that_nothing_foretold_is_priced_as_billed(switchyard):
    talk = Talk(switchyard([], modules=toy(decide_turn=adds_context))).say("one").say("two")
    before, talk.cache = talk.savings.total, ProviderCache()
    assert talk.say("three").savings.total - before == pytest.approx(-4_500 / 3, rel=0.02)


def test_trimming_is_credited_only_with_what_hermes_would_have_sent(switchyard):
    talk = Talk(switchyard([], modules=toy(edit_tool_result=trims))).say("one", LOG * 100)
    assert 0 < talk.savings.total < 500


def test_a_call_that_is_sent_back_costs_the_whole_next_request(switchyard):
    def blocks(call):
        return Decision("blocked", "always", Block('Read "this"\nfirst.'))

    talk = Talk(switchyard([], modules=toy(decide_turn=nothing, before_tool=blocks))).say("one", "ok")
    first, second = talk.host.receipts(event="usage")
    assert "saved.toy" not in first.amounts
    assert second.amounts["saved.toy"] == -second.amounts["billed"]


def test_reading_again_what_was_set_aside_costs_the_whole_request(switchyard):
    talk = Talk(switchyard([], modules=toy(before_request=sets_aside))).say("one", LOG, "b", "c", LOG)
    last = talk.host.receipts(event="usage")[-1].amounts
    assert last["saved.toy"] == -last["billed"]
