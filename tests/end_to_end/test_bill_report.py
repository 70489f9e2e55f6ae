"""The bill of a profile that real Hermes has used."""

import json
import shlex

import pytest

from hermes_switchyard.testing import Use

EVERY_SOURCE = """
import threading, time
from cron import jobs, scheduler
from hermes_state import SessionDB

def settle():
    time.sleep(0.2)
    for thread in threading.enumerate():
        if thread.name == "bg-review":
            thread.join()

database = SessionDB()
agent = new_agent(session_db=database, platform="cli")
agent.run_conversation("Read notes.txt")
agent._spawn_background_review(messages_snapshot=agent._session_messages, review_memory=True)
settle()
new_agent(session_db=database, platform="telegram").run_conversation("Hello")
job = jobs.create_job("Ask a helper", "every 30m", name="Ferry times")
for _ in range(3):
    scheduler.run_job(job)
    time.sleep(1)
database.close()
"""


def test_the_bill_equals_what_the_provider_charged_and_its_advice_works(hermes, provider):
    server = provider("anthropic")
    prices = {server.model: {"input": 1e6, "output": 5e6}}  # so that a dollar is the provider's unit
    hermes.configure(["bill", "cache", "prefix"], {"model_prices": prices, "whole_tools": ["delegate_task"]})
    (hermes.cwd / "notes.txt").write_text("The ferry leaves at nine.\n" * 300)
    delegate = Use("delegate_task", {"tasks": [{"goal": "When is the ferry?"}]})
    steps = [Use("read_file", {"path": "notes.txt"}), "Nine.", "Nothing to save.", "Hello.", delegate]
    server.respond = lambda request: steps.pop(0) if steps and request.get("tools") else "Done."
    hermes.python(EVERY_SOURCE)

    report = json.loads(hermes.run("switchyard", "bill", "--json").stdout)
    sources = {source["label"]: source for source in report["by_source"] if source["kind"] != "side_task"}
    assert sources.keys() == {"Terminal", "Telegram", "Cron: Ferry times", "Subagents", "Background review"}
    charged = [call.tokens for call in server.calls if call.body.get("tools")]  # not the titles
    assert sum(source["calls"] for source in sources.values()) == len(charged)
    assert sum(source["prompt_tokens"] for source in sources.values()) == sum(own.prompt for own in charged)
    assert sum(source["cost"] for source in sources.values()) == pytest.approx(
        sum(own.cost for own in charged), rel=0.005
    )
    assert report["saved_share"] > 0
    assert {"tool_schemas", "system_prompt", "results:read_file"} <= {part["part"] for part in report["by_part"]}

    (command,) = [action["command"] for action in report["actions"] if action["kind"] == "frequent_job"]
    hermes.run(*shlex.split(command)[1:])
    assert json.loads((hermes.path / "cron" / "jobs.json").read_text())["jobs"][0]["schedule"]["minutes"] == 60
