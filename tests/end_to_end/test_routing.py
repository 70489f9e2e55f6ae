"""Routing inside real Hermes: what the model receives."""

import json
import shutil

import pytest

from hermes_switchyard.testing import Use
from hermes_switchyard_routing.starting import SAMPLES

SCAN = "turn this scanned PDF into text"
VAGUE = "the report is slow"


@pytest.fixture(autouse=True)
def samples(hermes):
    shutil.copytree(SAMPLES, hermes.path / "skills")


def sent(request):
    return next(message["content"] for message in reversed(request["messages"]) if message["role"] == "user")


def test_a_one_shot_chat_gets_the_needed_part_of_a_long_skill_unspilled(hermes, model):
    filler = "".join(f"## Part {number}\n\n" + "Routine words. " * 100 + "\n\n" for number in range(30))
    body = f"Start in ${{HERMES_SKILL_DIR}}.\n\n{filler}## Wildcards\n\nUse the DNS challenge."
    path = hermes.add_skill("certs", "Renew TLS certificates with certbot.", body)
    hermes.configure(["routing"])
    hermes.chat("renew the wildcard TLS certificate with certbot")
    message = sent(model.requests[0])
    assert f"Start in {path.parent}." in message
    assert "Use the DNS challenge." in message
    assert 'skill_view(name="certs")' in message
    assert not (hermes.path / "hook_outputs").exists()
    assert json.loads((hermes.path / "skills/.usage.json").read_text())["certs"]["use_count"] == 1


def test_a_preloaded_skill_is_not_loaded_again(hermes, model):
    hermes.configure(["routing"])
    hermes.chat(SCAN, "-s", "scanned-documents")
    assert sent(model.requests[0]) == SCAN


def test_a_conversation_gets_each_skill_once_and_only_ever_grows(hermes, model):
    hermes.add_skill("browsing", "Fill in web forms.", "Click.", metadata={"hermes": {"requires_toolsets": ["vision"]}})
    hermes.add_skill("keyed", "Has a prerequisite.", "Through skill_view.", prerequisites={"commands": ["git"]})
    hermes.configure(["routing"])
    made = "---\nname: certs\ndescription: Renew TLS certificates with certbot.\n---\n\nMade mid-session."
    opened = Use("skill_view", {"name": "release-notes"})
    model.script = ["1", [opened, Use("skill_manage", {"action": "create", "name": "certs", "content": made})], "2"]
    later = [
        SCAN,
        "write the release notes",
        "use the browsing skill",
        "renew the TLS certificate",
        "use the keyed skill",
    ]
    hermes.converse([SCAN, "hello", *later], enabled_toolsets=["skills"])

    assert "ocrmypdf" in sent(model.requests[0])
    messages = [sent(request) for request in model.requests[-5:]]
    assert messages[:3] == later[:3]
    assert "Made mid-session." in messages[3]
    assert "Through skill_view." in messages[4]
    for earlier, following in zip(model.requests, model.requests[1:], strict=False):
        assert following["messages"][: len(earlier["messages"])] == earlier["messages"]


def test_jev_settles_an_unsure_turn_and_the_tools_survive_bad_input_and_its_failure(hermes, model, jev):
    hermes.configure(["routing"], {"automatic_skill_deadline_seconds": 20}, jev=jev)
    jev.decide = lambda state, name, question: "slow-queries" if question["type"] == "choice" else 0.9
    tools = ("jev_skill_select", "jev_skill_select_many")
    steps = iter([[Use(tool, args) for tool in tools] for args in ({"task": VAGUE}, {}, {"task": f"{VAGUE}!"})])

    def respond(request):
        jev.fault = 500 if len(model.requests) >= 3 else None
        return next(steps, "Done.")

    model.respond = respond
    hermes.converse([VAGUE])
    assert '<skill name="slow-queries">' in sent(model.requests[0])
    results = [
        json.JSONDecoder().raw_decode(m["content"])[0] for m in model.requests[-1]["messages"] if m["role"] == "tool"
    ]
    assert [(result["status"], result["tier"]) for result in results] == [
        *[("selected", "jev")] * 2,
        *[("error", "device")] * 2,
        *[("abstained", "device")] * 2,
    ]
