"""The feature in the kernel: what is chosen, what holds, and when a manual arrives."""

import json
import sqlite3
import time
from contextlib import closing
from types import SimpleNamespace

import pytest

from hermes_switchyard import AskUser, Decision, Feature, hookimpl
from hermes_switchyard_prefix.everyday import AT_FIRST, Everyday, revised

DAY = 86_400
CREATE = {"action": "create"}
INDEX = "<available_skills>\n  code:\n    - plan: " + "Plan the work. " * 8 + "\n</available_skills>"


def declared(name, description):
    schema = {"type": "object", "properties": {"action": {"type": "string", "description": f"Advice on {name}. " * 9}}}
    return {"type": "function", "function": {"name": name, "description": description, "parameters": schema}}


TOOLS = [
    declared("terminal", "Run a command."),
    declared("cronjob", "Manage scheduled jobs."),
    declared("session_search", "Search past sessions."),
    declared("mcp__stripe__create_refund", "Refund a customer's payment."),
    declared("mcp__garden__water_bed", "Water a flower bed."),
    *(declared(f"browser_{verb}", f"{verb} in the browser.") for verb in ("navigate", "click", "type", "press")),
]


class Chat:
    """One conversation, which keeps its history as Hermes would."""

    def __init__(self, host, session="session", platform="", tools=TOOLS):
        self.host, self.session, self.platform, self.tools = host, session, platform, tools
        self.messages = [{"role": "system", "content": INDEX}]

    def say(self, message):
        if self.messages[-1]["role"] != "system":
            self.messages.append({"role": "assistant", "content": "Done."})
        self.turn = self.host.turn(message, session=self.session, platform=self.platform)
        self.messages.append({"role": "user", "content": message})
        return self.send()

    def send(self):
        sent = self.turn.request({"model": "mock-1", "messages": self.messages, "tools": self.tools})
        self.turn.respond(input_tokens=1_000)
        return sent

    def call(self, *uses, result='{"success": true}', cut_at=None):
        """Makes the calls together. Gives each one's directive, and sends the next request."""
        directives, calls, results = [], [], []
        for name, arguments in uses:
            call_id = f"call-{len(self.messages)}-{len(calls)}"
            directives.append(directive := self.turn.before_tool(name, arguments, call_id=call_id))
            held = directive and directive["action"] == "block"
            text = json.dumps({"error": directive["message"]}) if held else result
            self.turn.after_tool(name, arguments, text, "blocked" if held else "ok", call_id=call_id)
            calls.append({"id": call_id, "function": {"name": name, "arguments": json.dumps(arguments)}})
            results.append({"role": "tool", "tool_call_id": call_id, "content": text[:cut_at]})
        self.messages += [{"role": "assistant", "content": None, "tool_calls": calls}, *results]
        self.sent = self.send()
        return directives


def whole(sent):
    return {tool["function"]["name"] for tool in sent["tools"] if "Advice on" in json.dumps(tool)}


def last(sent):
    return str(sent["messages"][-1]["content"])


@pytest.fixture
def chat(switchyard):
    return Chat(switchyard(["prefix"]))


def test_only_everyday_tools_and_the_users_choice_stay_whole(switchyard):
    sent = Chat(switchyard(["prefix"], {"whole_tools": ["mcp__garden__*"]})).say("hello")
    assert whole(sent) == {"terminal", "mcp__garden__water_bed"}
    assert [tool["function"]["name"] for tool in sent["tools"]] == [tool["function"]["name"] for tool in TOOLS]


@pytest.mark.parametrize(
    ("message", "tool"),
    [("remind me every Monday", "cronjob"), ("refund that payment in stripe", "mcp__stripe__create_refund")],
)
def test_a_likely_tools_manual_follows_the_message_once_and_its_call_runs(chat, message, tool):
    first = chat.say(message)
    assert last(first).startswith(message)
    assert f"Advice on {tool}" in last(first)
    assert chat.call((tool, CREATE)) == [None]
    again = chat.say(message)
    assert again["messages"][1] == first["messages"][1]
    assert last(again) == message


def test_a_manual_follows_a_message_with_a_picture(chat):
    picture = {"type": "image_url", "image_url": {"url": "data:,"}}
    text, kept = chat.say([{"type": "text", "text": "remind me every Monday"}, picture])["messages"][-1]["content"]
    assert "Advice on cronjob" in text["text"]
    assert kept == picture


def test_calls_made_together_are_all_held_and_share_one_manual(chat):
    chat.say("hello")
    first, second, everyday = chat.call(("cronjob", CREATE), ("cronjob", CREATE), ("terminal", {}))
    assert (first["action"], second["action"], everyday) == ("block", "block", None)
    assert "Advice on cronjob" in first["message"]
    assert "Advice on cronjob" not in second["message"]
    assert chat.call(("cronjob", CREATE)) == [None]


def test_tools_that_are_used_in_a_row_cost_one_held_call(chat):
    chat.say("hello")
    assert chat.call(("browser_navigate", {})) != [None]
    assert chat.call(("browser_click", {}), ("browser_type", {})) == [None, None]


def test_a_read_runs_and_gets_the_manual_only_when_it_fails(chat):
    chat.say("hello")
    assert chat.call(("session_search", {})) == [None]
    assert "Advice on" not in last(chat.sent)
    for expected in (True, False):
        assert chat.call(("session_search", {}), result='{"error": "no query"}') == [None]
        assert ("Advice on session_search" in last(chat.sent)) is expected


@pytest.mark.parametrize("shrink", [lambda text: "[summarised]", lambda text: text[:250] + text[-45:]])
def test_a_manual_that_compaction_removed_or_cut_is_delivered_again(chat, shrink):
    chat.say("hello")
    chat.call(("cronjob", CREATE))
    chat.messages[-1]["content"] = shrink(chat.messages[-1]["content"])
    chat.send()
    assert "Advice on cronjob" in chat.call(("cronjob", CREATE))[0]["message"]


def test_nobody_is_asked_about_a_held_call_or_told_that_it_failed(switchyard):
    heard = []

    @hookimpl
    def before_tool(call):
        return Decision("asked", "always", AskUser("Sure?", "rule"))

    @hookimpl
    def after_tool(result):
        heard.append(result.failed)

    gate = SimpleNamespace(feature=Feature(), before_tool=before_tool, after_tool=after_tool)
    chat = Chat(switchyard(["prefix", "gate"], modules={"gate": gate}), platform="telegram")
    chat.say("hello")
    actions = [chat.call(("cronjob", CREATE))[0]["action"] for _ in range(2)]
    assert (actions, heard) == (["block", "approve"], [False])
    assert len(chat.host.receipts("gate")) == 1


def test_a_conversation_that_began_without_the_feature_stays_as_it_was(chat):
    chat.messages.append({"role": "user", "content": "hello"})
    sent = chat.say("remind me every Monday")
    assert (sent["tools"], sent["messages"]) == (TOOLS, chat.messages)
    assert chat.call(("cronjob", CREATE)) == [None]


def test_in_shadow_nothing_changes_and_nothing_is_held(switchyard):
    chat = Chat(switchyard(["prefix"], {"features": {"prefix": "shadow"}}))
    assert chat.say("hello")["tools"] == TOOLS
    assert chat.call(("cronjob", CREATE)) == [None]
    assert [receipt.outcome for receipt in chat.host.receipts("prefix")] == ["shortened"]


def test_what_hermes_adds_or_changes_later_is_shortened_and_the_rest_holds(chat):
    first = chat.say("hello")
    chat.host.configure(["prefix"], {"whole_tools": ["cronjob"]})
    changed = declared("cronjob", "Manage jobs of a new kind.")
    chat.tools = [TOOLS[0], changed, *TOOLS[2:], declared("mcp__late__send_fax", "Send a fax.")]
    later = chat.say("hello again")
    assert whole(later) == {"terminal"}
    assert later["tools"][1]["function"]["description"] == "Manage jobs of a new kind."
    assert later["tools"][2:-1] == first["tools"][2:]


@pytest.mark.parametrize(
    ("features", "settings", "is_short"),
    [
        (["prefix", "routing"], {}, True),
        (["prefix"], {}, False),
        (["prefix", "routing"], {"features": {"routing": "shadow"}}, False),
        (["prefix", "routing"], {"automatic_skill_routing_mode": "off"}, False),
        (["prefix", "routing"], {"automatic_skill_platforms": ["discord"]}, False),
        (["prefix", "routing"], {"short_skill_index": False}, False),
    ],
)
def test_the_index_is_short_only_where_routing_supplies_descriptions(switchyard, features, settings, is_short):
    host = switchyard(features, settings)
    host.add_skill("plan", "Plan the work.")
    (host.path / "skills/.bundled_manifest").write_text("plan:0\n")
    assert (Chat(host).say("hello")["messages"][0]["content"] != INDEX) is is_short


def test_a_shaped_greeting_has_no_tools_and_the_next_request_has_briefs(switchyard):
    chat = Chat(switchyard(["prefix", "context"], {"tool_shaping": True}))
    assert "tools" not in chat.say("hello")
    assert whole(chat.say("what is two and two?")) == {"terminal"}


def record_use(host, platform, tool, conversations):
    with closing(sqlite3.connect(host.path / "state.db")) as database, database:
        database.execute("CREATE TABLE IF NOT EXISTS sessions (id, source, started_at, message_count)")
        database.execute("CREATE TABLE IF NOT EXISTS messages (session_id, role, tool_name)")
        for number in range(conversations):
            session = f"{platform}-{tool}-{number}"
            database.execute("INSERT INTO sessions VALUES (?, ?, ?, 4)", (session, platform, time.time()))
            database.execute("INSERT INTO messages VALUES (?, 'tool', ?)", (session, tool))


def test_everyday_tools_follow_each_platforms_use_and_change_at_most_weekly(switchyard):
    host = switchyard(["prefix"])

    def whole_after(days, platform):
        host.time = time.time() + days * DAY
        with host.serving():
            host.kit("prefix").shared(Everyday).revise()
        return whole(Chat(host, f"{platform}-{days}", platform).say("hello"))

    record_use(host, "telegram", "cronjob", 20)
    record_use(host, "discord", "cronjob", 19)
    assert whole_after(1, "telegram") == {"cronjob"}
    assert whole_after(1, "discord") == {"terminal"}
    record_use(host, "telegram", "session_search", 20)
    assert whole_after(5, "telegram") == {"cronjob"}
    assert whole_after(9, "telegram") == {"cronjob", "session_search"}


def test_middling_use_keeps_a_tool_on_the_side_that_it_is_on():
    conversations = [{"patch", "memory"}] * 2 + [set()] * 8
    assert revised(AT_FIRST, conversations) == {"patch"}


def test_a_manual_that_is_cut_out_of_every_result_cannot_hold_a_call_for_ever(chat):
    chat.say("hello")
    assert chat.call(("cronjob", CREATE), cut_at=100) != [None]
    assert "Advice on cronjob" in last(chat.sent)
    assert chat.call(("cronjob", CREATE), cut_at=100) == [None]


def test_no_change_runs_on_a_brief_though_the_feature_fails_at_that_moment(chat, monkeypatch):
    chat.say("hello")
    monkeypatch.setattr("hermes_switchyard_prefix.delivery.hold", lambda call: 1 / 0)
    first, second, everyday = chat.call(("cronjob", CREATE), ("cronjob", CREATE), ("terminal", {}))
    assert ("Advice on cronjob" in first["message"], second["action"], everyday) == (True, "block", None)
    assert chat.call(("cronjob", CREATE)) == [None]


def test_briefs_that_thinking_is_bound_to_come_back_after_a_spell_on_another_route(chat):
    def send(model, tools):
        body = {"messages": chat.messages, "tools": tools}
        return chat.host.turn("hello").request(body, model=model)["tools"]

    chat.messages.append({"role": "user", "content": "hello"})
    first = send("claude-opus-5-5", TOOLS)
    thought = {"role": "assistant", "content": "Hi.", "reasoning_details": [{"text": "hm", "signature": "signed"}]}
    chat.messages += [thought, {"role": "user", "content": "go on"}]
    send("fallback", [declared("cronjob", "Manage scheduled jobs, as this route has it.")])
    assert send("claude-opus-5-5", TOOLS) == first != TOOLS


def test_a_mixture_of_agents_is_left_whole_since_hermes_sends_it_messages_of_its_own(chat):
    body = {"messages": [{"role": "user", "content": "remind me every Monday"}], "tools": TOOLS}
    assert chat.host.turn("remind me every Monday").request(body, provider="moa") == body
