"""The working set inside real Hermes, against a strict provider."""

import json
import re

import pytest

from hermes_switchyard.prompt import Prompt, Route
from hermes_switchyard.testing import Use

SOURCE = "".join(f'def price_{n}(order):\n    return order["total"] * {n}  # {"-" * 99}\n' for n in range(120))
NOTES = "A line of the notes.\n" * 200
READ, WRITE = Use("read_file", {"path": "prices.py"}), Use("write_file", {"path": "notes.txt", "content": NOTES})
SMALL = [Use("terminal", {"command": f"echo {n}"}) for n in range(5)]
CHAT = ["And?"] * 8
HOUR = 4_000
# Hermes's terminal and gateway keep one task id, and with it the memory of what was read.
CONVERSE = """
from hermes_state import SessionDB
sessions = SessionDB()
agent = new_agent(session_db=sessions, session_id="kept")
history = sessions.get_messages_as_conversation("kept")
for message in json.load(sys.stdin):
    if message == "/compress":
        history, _ = agent._compress_context(history, None, force=True)
    elif isinstance(message, int):
        wait(message)
    else:
        history = agent.run_conversation(message, conversation_history=history, task_id="task")["messages"]
"""


def texts(request, kind):
    route = Route(api_mode="anthropic_messages" if "system" in request else "")
    return [block.text for block in Prompt.read(request, route).of_kind(kind)]


def rehydrate(anchor):
    return Use("jev_context_rehydrate", {"evidence_id": re.search(r"ev_\w{16}", anchor)[0]})


def work_then_pause(hermes, server, *last_steps):
    hermes.configure(["cache", "context", "prefix"])
    (hermes.cwd / "prices.py").write_text(SOURCE)
    server.script, steps = [READ, WRITE, *SMALL], list(last_steps)
    server.respond = lambda request: steps.pop(0)(request) if steps and "Once more." in str(request) else "Done."
    hermes.python(CONVERSE, json.dumps(["Look at the prices.", *CHAT, HOUR, "Once more."]))


@pytest.mark.parametrize(
    ("wire", "name"), [("anthropic", "claude-opus-5-5"), ("responses", "gpt-6"), ("openrouter", "")]
)
def test_every_way_back_takes_one_call_and_no_anchor_reaches_a_file(hermes, provider, wire, name):
    server = provider(wire, name)
    server.thinking = "hm"
    work_then_pause(
        hermes,
        server,
        lambda request: rehydrate(texts(request, "result")[0]),
        lambda request: rehydrate(texts(request, "call")[1]),
        lambda request: READ,
        lambda request: Use("write_file", {**json.loads(texts(request, "call")[1]), "path": "copy.txt"}),
    )

    first, *_, file, notes, read_again, refusal = texts(server.requests[-1], "result")
    assert re.match(r"\[JEV_CONTEXT_ANCHOR .*\]\n1\|def price_0\n", first)
    assert "def price_119" in json.loads(json.loads(file)["content"])["content"]
    assert json.loads(notes)["content"] == NOTES
    assert '240|    return order["total"] * 119' in read_again
    assert "Not run" in refusal
    assert not (hermes.cwd / "copy.txt").exists()
    assert not any(call.dropped for call in server.calls)
    assert all(call.tokens.read for call in server.calls[-4:])


def test_an_original_comes_back_after_a_restart_and_after_hermess_summary(hermes, provider):
    server = provider("chat")
    work_then_pause(hermes, server)
    before = texts(server.requests[-1], "result")
    notes = rehydrate(texts(server.requests[-1], "call")[1])
    server.script = [rehydrate(before[0])]
    server.respond = lambda request: notes if "The notes?" in Prompt.read(request, Route()).blocks[-1].text else "Yes."
    resumed_at = len(server.requests) + 1
    hermes.python(CONVERSE, json.dumps(["Again.", *["Words. " * 3_000] * 12, "/compress", "The notes?"]))

    *kept, rehydrated = texts(server.requests[resumed_at], "result")
    assert kept == before
    assert "def price_119" in json.loads(rehydrated)["content"]
    assert "notes.txt" not in "".join(texts(server.requests[-1], "call"))
    assert json.loads(texts(server.requests[-1], "result")[-1])["content"] == NOTES


def test_nothing_is_set_aside_from_an_agent_that_was_not_given_the_way_back(hermes, provider):
    server = provider("chat")
    hermes.configure(["context"])
    (hermes.cwd / "prices.py").write_text(SOURCE)
    server.script = [READ, *SMALL]
    hermes.converse(["Look.", *CHAT, HOUR, "Once more."], enabled_toolsets=["file", "terminal"])
    assert "* 119" in texts(server.requests[-1], "result")[0]
    assert "no_way_back" in [receipt.reason for receipt in hermes.receipts("context")]
