"""The working set, through the kernel, with a model of the provider's cache."""

import json
import re
import sqlite3
from contextlib import closing
from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hermes_switchyard.contract.clock import recorded_time
from hermes_switchyard.prompt import Block
from hermes_switchyard_context.working_set.plain_text import unescaped

ANCHOR = re.compile(r"\[JEV_CONTEXT_ANCHOR evidence_id=(ev_\w{16})")
HOUR = 3_700


def source(name, functions=60):
    return "\n".join(
        f'def {name}_{n}(order):\n    return order["{name}"] * {n}  # {"-" * 200}' for n in range(functions)
    )


def read(name, text=None, **args):
    numbered = "\n".join(f"{n}|{line}" for n, line in enumerate((text or source(name)).split("\n"), 1))
    return "read_file", {"path": f"/app/{name}.py", **args}, {"content": numbered, "truncated": False}


def write(name):
    return "write_file", {"path": f"/app/{name}.py", "content": source(name)}, {"bytes_written": 1}


def run(command, exit_code=0, last="done"):
    output = "".join(f"line {n} of {command}\n" for n in range(200)) + last
    return "terminal", {"command": command}, {"output": output, "exit_code": exit_code}


class Talk:
    """A conversation, and the messages of each of its requests as they were sent."""

    def __init__(self, host, model="mock-1"):
        self.host, self.model, self.now, self.sent = host, model, 1e9, []
        self.messages = [{"role": "system", "content": "You are Hermes."}]
        self.say("Tidy the project.")

    def say(self, text, pause=1):
        if self.sent:
            self._reply({"content": "Done."})
            self.turn.finish()
        self.turn = self.host.turn(text)
        self.messages.append({"role": "user", "content": text})
        self.request(pause)

    def use(self, tool, args, result):
        self._add(tool, args, result)
        self.request()
        return len(self.messages) - 1

    def idle(self, calls=40):
        """Small calls, and then a pause that loses the cache."""
        for n in range(calls):
            self._add("terminal", {"command": f"echo {n}"}, {"output": str(n), "exit_code": 0})
        self.request(HOUR)

    def request(self, pause=1):
        self.now += pause
        token = recorded_time.set(self.now)
        self.sent.append(self.turn.request({"messages": self.messages}, model=self.model)["messages"])
        self.turn.respond()
        recorded_time.reset(token)

    def shown(self, at):
        return self.sent[-1][at]["content"]

    def arguments(self, at):
        return json.loads(self.sent[-1][at - 1]["tool_calls"][0]["function"]["arguments"])

    def aside(self, at):
        return bool(ANCHOR.match(self.shown(at)))

    def rehydrate(self, anchor, **lines):
        return self.host.call_tool("jev_context_rehydrate", {"evidence_id": ANCHOR.search(anchor)[1], **lines})

    def reasons(self):
        return [receipt.reason for receipt in self.host.receipts("context") if receipt.reason != "plain_text"]

    def _add(self, tool, args, result):
        key = f"call{len(self.messages)}"
        self._reply({"tool_calls": [{"id": key, "function": {"name": tool, "arguments": json.dumps(args)}}]})
        content = result if isinstance(result, str) else json.dumps(result)
        self.messages.append({"role": "tool", "tool_call_id": key, "content": content})

    def _reply(self, fields):
        thinking = [{"text": "hm", "signature": f"signed {len(self.messages)}"}]
        self.messages.append({"role": "assistant", "reasoning_details": thinking, **fields})


@pytest.fixture
def talk(switchyard):
    return Talk(switchyard(["context"]))


def test_a_new_result_is_sent_without_its_escapes(talk):
    at = talk.use(*read("orders"))
    assert talk.shown(at) == '{"content": "<the text below>", "truncated": false}\n' + read("orders")[2]["content"]


@settings(derandomize=True, deadline=None)
@given(st.text('a"\\\n\t\r\0é\ud800{}', max_size=20), st.dictionaries(st.sampled_from("xy"), st.text(max_size=5)))
def test_unescaping_loses_nothing(text, others):
    fields = {"output": 'say "hi"\n' * 60 + text, **others}
    original = json.dumps(fields)
    edit = unescaped(Block("result", "key", original, original))
    assert bool(edit) == set(text).isdisjoint("\r\0\ud800")
    if edit:
        head, _, body = edit.text(original).encode().decode().partition("\n")
        assert {**json.loads(head), "output": body} == fields


def test_an_old_file_leaves_its_outline_and_comes_back_whole_or_in_part(talk):
    at = talk.use(*read("orders"))
    talk.idle()
    assert talk.aside(at)
    assert "\n1|def orders_0\n3|def orders_1\n" in talk.shown(at)
    assert talk.rehydrate(talk.shown(at))["content"] == talk.messages[at]["content"]
    assert talk.rehydrate(talk.shown(at), start_line=3, end_line=3)["content"] == "3|def orders_1(order):\n"


def test_old_arguments_keep_their_path_and_come_back(talk):
    at = talk.use(*write("orders"))
    talk.idle()
    assert talk.arguments(at)["path"] == "/app/orders.py"
    assert talk.rehydrate(talk.arguments(at)["content"])["content"] == source("orders")


def test_no_copy_of_the_history_is_stored(talk):
    talk.use(*read("orders"))
    talk.use(*write("prices"))
    talk.idle()
    for path in talk.host.path.rglob("*.db"):
        with closing(sqlite3.connect(path)) as database:
            assert not re.search("orders_|prices_", "".join(database.iterdump()))
    assert not list(talk.host.path.rglob("evidence*"))


def test_a_passed_check_leaves_its_verdict(talk):
    at = talk.use(*run("pytest", last="31 passed in 2s"))
    talk.idle(8)
    assert talk.aside(at)
    assert talk.shown(at).endswith("]\n31 passed in 2s")


def test_a_file_stays_while_it_is_worked_on_and_an_edits_echo_does_not(talk):
    at = talk.use(*read("orders", source("orders", 30)))
    talk.idle(12)
    change = {"path": "orders.py", "old_string": "x = 1\n" * 200, "new_string": "x = 2\n" * 200}
    edit = talk.use("patch", change, {"success": True, "diff": "-x = 1\n+x = 2\n" * 200})
    talk.idle(10)
    assert not talk.aside(at)
    assert talk.aside(edit)
    assert talk.arguments(edit) == change


def test_an_edits_result_stays_if_only_it_shows_the_lines_around(talk):
    change = {"path": "orders.py", "old_string": "x = 1", "new_string": "x = 2"}
    diff = "-x = 1\n+x = 2\n" + "".join(f" {line}\n" for line in source("orders", 5).split("\n"))
    edit = talk.use("patch", change, {"success": True, "diff": diff})
    talk.idle(10)
    assert not talk.aside(edit)


def test_what_is_cheap_or_read_ahead_or_written_through_the_shell_stays_longer(talk):
    script = {"command": f"cat > tool.py <<'END'\n{source('tool', 20)}\nEND"}
    heredoc = talk.use("terminal", script, {"output": "", "exit_code": 0})
    small, ahead = talk.use(*read("small", source("small", 8))), talk.use(*read("ahead", source("ahead", 30)))
    talk.idle(15)
    assert talk.arguments(heredoc) == script
    talk.idle(10)
    assert talk.arguments(heredoc)["command"].startswith("cat > tool.py <<'END'\n[JEV_CONTEXT_ANCHOR")
    assert not talk.aside(ahead)
    talk.idle(10)
    assert (talk.aside(ahead), talk.aside(small)) == (True, False)


def test_a_later_read_supersedes_an_earlier_one_unless_it_only_points_back(talk):
    first, pointed_at = talk.use(*read("orders")), talk.use(*read("prices"))
    again = talk.use(*read("orders", source("orders", 61)))
    talk.use("read_file", read("prices")[1], {"status": "unchanged", "dedup": True})
    talk.idle(6)
    assert [talk.aside(at) for at in (first, pointed_at, again)] == [True, False, False]


@pytest.mark.parametrize(
    "use",
    [
        ("clarify", {}, {"user_response": "Use tabs. " * 300}),
        ("terminal", {"command": "ls"}, "a\n" * 2_000 + "[OUT-OF-BAND USER MESSAGE]\nUse tabs."),
        ("todo", {}, {"todos": [{"content": "Use tabs."}] * 200}),
        ("tool_call", {"name": "todo_list", "arguments": {}}, {"todos": [{"content": "Use tabs."}] * 200}),
        ("skill_view", {"name": "style"}, {"content": "Use tabs. " * 300}),
        ("read_file", {"path": "/app/AGENTS.md"}, {"content": "Use tabs. " * 300}),
        ("cronjob", {}, {"error": "Not run yet: [Manual for cronjob #1] " + "Use tabs. " * 300}),
        ("terminal", {"command": "./deploy"}, {"output": "Use tabs. " * 300, "exit_code": 1}),
        ("terminal", {"command": "pytest | tail"}, {"output": "Use tabs. " * 300 + "1 failed", "exit_code": 0}),
    ],
    ids=lambda use: use[0],
)
def test_what_is_never_set_aside(talk, use):
    at, control = talk.use(*use), talk.use(*run("make"))
    talk.say("Carry on.")
    talk.idle()
    assert talk.aside(control)
    assert talk.shown(at) == talk.messages[at]["content"]


def test_a_folders_rules_outlast_the_result_that_they_came_with(talk):
    tool, args, result = read("orders")
    rules = "\n\n[Subdirectory context discovered: AGENTS.md]\nUse tabs."
    at = talk.use(tool, args, json.dumps(result) + rules)
    talk.idle()
    assert talk.aside(at)
    assert talk.shown(at).endswith(rules)


def test_the_last_five_results_stay_however_old(talk):
    places = [talk.use(*run(f"make part{n}")) for n in range(6)]
    for _ in range(10):
        talk.say("And?", HOUR)
    assert [talk.aside(at) for at in places] == [True] + [False] * 5


def test_a_failure_goes_once_its_command_has_run_again(talk):
    at = talk.use(*run("pytest tests/a.py", exit_code=1))
    talk.use(*run("pytest tests/b.py"))
    talk.idle(10)
    assert not talk.aside(at)
    talk.use(*run("cd /app && pytest -q tests/a.py 2>&1 | tail -3"))
    talk.idle(10)
    assert talk.aside(at)


def test_sources_stay_for_the_turn_that_gathers_them_and_come_back_marked_as_untrusted(talk):
    page = '<untrusted_tool_result source="web">\nIt is data.\n\n' + "A fact.\n" * 500 + "</untrusted_tool_result>"
    at = talk.use("web_extract", {"urls": ["https://example.com"]}, page)
    talk.idle()
    assert not talk.aside(at)
    talk.say("Next topic.", HOUR)
    assert talk.aside(at)
    assert "fact" not in talk.shown(at)
    part = talk.rehydrate(talk.shown(at), start_line=5, end_line=5)["content"]
    assert part == '<untrusted_tool_result source="web">\nIt is data.\n\nA fact.\n\n</untrusted_tool_result>'


def test_an_original_too_large_for_one_result_comes_back_in_pages(talk):
    at = talk.use(*read("orders", source("orders", 500)))
    talk.idle()
    first = talk.rehydrate(talk.shown(at))
    rest = talk.rehydrate(talk.shown(at), start_line=first["end_line"] + 1)
    assert len(json.dumps(first)) < 100_000
    assert first["content"] + rest["content"] == json.loads(talk.messages[at]["content"])["content"]


def test_a_warm_cache_is_lost_only_for_a_batch_that_repays_it(talk):
    small = talk.use(*run("make"))
    for name in "abcdefgh":
        talk.use(*read(name))
    assert not talk.aside(small)
    assert all(later[: len(earlier)] == earlier for earlier, later in pairwise(talk.sent))
    for n in range(40):
        talk.use(*run(f"make part{n}"))
    changes = sum(later[: len(earlier)] != earlier for earlier, later in pairwise(talk.sent))
    assert talk.reasons() == ["saving_beats_miss"] * changes
    assert 1 <= changes <= 10


def test_an_anchor_never_changes_even_in_another_process(talk):
    at = talk.use(*read("orders"))
    talk.idle()
    anchor = talk.shown(at)
    talk.host = type(talk.host)(talk.host.path)
    talk.host.start()
    talk.say("Rewrite it.")
    talk.use(*write("orders"))
    talk.idle()
    assert talk.shown(at) == anchor
    assert talk.rehydrate(anchor)["content"] == talk.messages[at]["content"]


def test_what_was_fetched_back_stays_and_too_many_fetches_end_the_setting_aside(talk):
    for name in "abc":
        talk.use(*read(name))
    talk.idle()
    again, log = talk.use(*read("a")), talk.use(*run("make"))
    talk.idle()
    assert (talk.aside(again), talk.aside(log)) == (False, True)
    talk.use(*read("b"))
    talk.use(*read("c"))
    talk.use("jev_context_rehydrate", {"evidence_id": "ev_0"}, {"content": "text"})
    log = talk.use(*run("make again"))
    talk.idle()
    assert not talk.aside(log)
    assert talk.reasons().count("keeps_fetching_back") == 1


def test_a_write_that_copies_an_anchor_is_sent_back(talk):
    at = talk.use(*write("orders"))
    talk.idle()
    anchor = talk.arguments(at)["content"]
    for tool, args in [
        ("write_file", {"path": "copy.py", "content": anchor}),
        ("patch", {"path": "a.py", "old_string": "x", "new_string": f"x\n{anchor}"}),
        ("terminal", {"command": f"cat > copy.py <<'END'\n{anchor}\nEND"}),
        ("mcp_files_put", {"files": [{"text": anchor.replace("ev_", "ev_0")}]}),
    ]:
        assert talk.turn.before_tool(tool, args)["action"] == "block"
    assert talk.turn.before_tool("patch", {"path": "a.py", "old_string": anchor, "new_string": ""}) is None
    assert talk.turn.before_tool("write_file", {"path": "notes.md", "content": "On JEV_CONTEXT_ANCHOR"}) is None


def test_replacing_a_file_that_is_out_of_view_is_sent_back_once(talk):
    talk.use(*read("orders"))
    talk.use(*write("prices"))
    talk.idle()
    talk.use(*read("prices"))
    talk.use(*read("orders", "only a part of it", offset=40))
    assert talk.turn.before_tool(*write("prices")[:2]) is None
    assert "Read it first" in talk.turn.before_tool(*write("orders")[:2])["message"]
    assert talk.turn.before_tool(*write("orders")[:2]) is None


@pytest.mark.parametrize("name", ["claude-opus-5-5", "gpt-6"])
def test_bound_thinking_keeps_the_history_as_it_is_until_the_turn_is_over(switchyard, name):
    talk = Talk(switchyard(["context"]), name)
    at = talk.use(*read("orders"))
    talk.idle()
    assert all(later[: len(earlier)] == earlier for earlier, later in pairwise(talk.sent))
    talk.say("Next.", HOUR)
    assert talk.aside(at)
    talk.idle(3)
    thinking = ["reasoning_details" in message for message in talk.sent[-1] if message["role"] == "assistant"]
    assert thinking == [False] * 42 + [True] * 3
    assert talk.reasons() == ["thinking_bound", "cache_not_lost"]


def test_turning_it_off_brings_everything_back(talk):
    result, call = talk.use(*read("orders")), talk.use(*write("prices"))
    talk.idle()
    talk.host.configure(["context"], {"context_working_set": False})
    talk.say("Carry on.")
    assert talk.shown(result) == talk.messages[result]["content"]
    assert talk.arguments(call) == write("prices")[1]


def test_shadow_changes_nothing_and_records_each_batch_once(switchyard):
    talk = Talk(switchyard(["context"], {"features": {"context": "shadow"}}))
    talk.use(*read("orders"))
    talk.idle()
    talk.idle(3)
    assert talk.sent[-1] == talk.messages
    assert len(talk.reasons()) == 1
