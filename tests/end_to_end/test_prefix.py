"""Briefs and manuals inside real Hermes: what the provider is sent, and what runs."""

import json
import re
from itertools import pairwise

import pytest

from hermes_switchyard.prompt import Prompt, Route
from hermes_switchyard.testing import Use

REMEMBER = Use("memory", {"action": "add", "target": "user", "content": "Keeps bees."})


@pytest.fixture(autouse=True)
def skills(hermes):
    stock = {f"stock-{number}": f"What stock skill number {number} is good for." for number in range(12)}
    for name, description in stock.items():
        hermes.add_skill(name, description)
    hermes.add_skill("my-own", "Written by the user.")
    (hermes.path / "skills/.bundled_manifest").write_text("".join(f"{name}:0\n" for name in stock))


def prompts(server):
    route = Route(api_mode=getattr(server, "api_mode", "chat_completions"))
    return [Prompt.read(request, route) for request in server.requests]


def texts(prompt):
    return [(block.kind, block.text) for block in prompt.blocks]


def results(prompt):
    return [block.text for block in prompt.of_kind("result")]


def remembered(hermes):
    path = hermes.path / "memories/USER.md"
    return path.read_text() if path.exists() else ""


@pytest.mark.parametrize("wire", ["anthropic", "openrouter", "responses"])
def test_a_call_waits_for_its_manual_and_each_request_extends_the_last(hermes, provider, wire):
    server = provider(wire)
    hermes.configure(["prefix", "routing", "supervisor"])
    missing = Use("skill_view", {"name": "no-such-skill"})
    server.script = [[REMEMBER, REMEMBER], REMEMBER, missing, "Noted.", "Nothing."]
    hermes.converse(["what is two and two?", "what did we say about ferns last week?"])

    first, held, ran, failed, recalled = sent = prompts(server)
    tools = {tool.name: tool for tool in first.tools}
    assert "description" not in json.dumps(tools["memory"].parameters)
    assert "description" in json.dumps(tools["terminal"].parameters)
    assert "stock-7" in first.system
    assert "number 7" not in first.system
    assert "my-own: Written by the user." in first.system
    assert "Manual for" not in first.blocks[-1].text

    assert all("Not run yet" in result for result in results(held))
    assert sum("[Manual for memory " in result for result in results(held)) == 1
    assert json.loads(results(ran)[-1])["success"]
    assert remembered(hermes).count("Keeps bees.") == 1
    assert "[Manual for skill_view " in results(failed)[-1]
    assert "[Manual for session_search " in recalled.blocks[-1].text
    for earlier, later in pairwise(sent):
        assert texts(later)[: len(earlier.blocks)] == texts(earlier)
    assert hermes.receipts("supervisor") == []


def test_a_resumed_conversation_keeps_its_prefix_and_its_manuals(hermes, model):
    hermes.configure(["prefix", "routing"])
    hermes.chat("remember that I keep bees")
    session = hermes.receipts("prefix")[0].session_id

    hermes.add_skill("brand-new", "Added since.")
    (hermes.path / "skills/.usage.json").write_text(json.dumps({"stock-3": {"use_count": 1}}))
    hermes.configure(["prefix", "routing"], {"whole_tools": ["*"]})
    model.script = [REMEMBER]
    hermes.chat("go on", "--resume", session)

    first, resumed, _ = prompts(model)
    assert "[Manual for memory " in first.blocks[-1].text
    assert texts(resumed)[: len(first.blocks)] == texts(first)
    assert "Keeps bees." in remembered(hermes)


REVIEW = """
import threading
agent = new_agent()
history = agent.run_conversation("what is two and two?")["messages"]
agent._spawn_background_review(messages_snapshot=history, review_memory=True)
[thread.join() for thread in threading.enumerate() if thread.name == "bg-review"]
"""


def test_the_background_review_shares_the_prefix_and_saves_only_with_the_manual(hermes, model):
    hermes.configure(["prefix", "routing"])
    model.script = ["Four.", REMEMBER, REMEMBER]
    hermes.python(REVIEW)

    first, review, held, _ = prompts(model)
    assert texts(review)[: len(first.blocks)] == texts(first)
    assert "[Manual for memory " in results(held)[0]
    assert remembered(hermes).count("Keeps bees.") == 1


CRON_AND_SUBAGENT = """
from cron.jobs import create_job
from cron.scheduler import run_job
run_job(create_job(prompt="have a subagent do the sum", schedule="every 1h"))
"""


def test_cron_and_its_subagent_get_briefs_and_a_scripts_own_calls_are_not_held(hermes, model):
    hermes.configure(["prefix"], config={"approvals": {"cron_mode": "approve"}})
    (hermes.path / "plugin-data/hermes-switchyard/prefix").mkdir(parents=True)
    nothing_whole = {"version": 1, "platforms": {"cron": {"tools": [], "since": 0}}}
    (hermes.path / "plugin-data/hermes-switchyard/prefix/everyday.json").write_text(json.dumps(nothing_whole))
    made = hermes.cwd / "made.txt"
    script = Use("execute_code", {"code": f"from hermes_tools import write_file\nwrite_file({str(made)!r}, 'four')"})
    delegate = Use("delegate_task", {"tasks": [{"goal": "what is two and two?"}]})
    steps = {"cron": [delegate, script, script], "subagent": [Use("skill_view", {"name": "no-such-skill"})]}

    def respond(request):
        names = [tool["function"]["name"] for tool in request.get("tools", ())]
        own = steps["cron" if "delegate_task" in names else "subagent"]
        return own.pop(0) if names and own else "Done."

    model.respond = model.respond_aside = respond  # an unattended agent's requests may not stream
    hermes.python(CRON_AND_SUBAGENT)

    decided = [(own.platform, own.outcome, own.detail.get("manuals")) for own in hermes.receipts("prefix")]
    assert decided == [
        ("cron", "shortened", ["delegate_task"]),
        ("subagent", "shortened", None),
        ("subagent", "attached", ["skill_view"]),
        ("cron", "held", ["execute_code"]),
    ]
    assert made.read_text() == "four"


def test_try_shows_the_prefix_and_the_comparison_tells_its_cost_before_it_sends(hermes, model):
    hermes.configure(["prefix", "routing"])
    shown = hermes.run("switchyard", "try", "remember that I keep bees").stdout
    assert re.search(r"Tool schemas: [\d,]+ characters before, [\d,]+ after", shown)
    assert re.search(r"Skill index: [\d,]+ characters before", shown)
    assert "Manuals after the message: memory" in shown

    unasked = hermes.run("switchyard", "eval", "prefix", "keep this", check=False)
    assert (unasked.returncode, model.asides, model.requests) == (1, [], [])
    assert "This makes 2 calls to mock-1" in unasked.stderr

    model.respond = model.respond_aside = lambda request: REMEMBER if "old_text" in manuals_of(request) else "No."
    report = json.loads(hermes.run("switchyard", "eval", "prefix", "keep this", "--yes", "--json").stdout)
    assert report["rows"] == [{"request": "keep this", "whole": "memory", "brief": "(no tool)"}]
    assert remembered(hermes) == ""


def manuals_of(request):
    return " ".join(tool["function"]["description"] for tool in request["tools"])
