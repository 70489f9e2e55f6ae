"""Secrets planted in every input of every feature reach no request, receipt, store, log or report."""

import json
import logging

from hermes_switchyard import cli
from hermes_switchyard.testing.planted import planted_secrets

SECRETS = planted_secrets(seed=11)


def tool_calls(text):
    candidates = [{"name": "first", "description": text}, {"name": "second", "description": "Something else"}]
    cards = [{"session_id": name, "title": "A title", "snippet": text} for name in "ab"]
    return {
        "jev_assess": {"state": {"deep": [text]}, "questions": {"q": {"type": "noul", "instructions": text}}},
        "jev_decide": {"state": text, "instructions": text, "choices": [text, "other"]},
        "jev_rank": {"state": text, "instructions": "Rank them", "items": {"a": text, "b": "other"}},
        "jev_verify": {"state": text, "instructions": text},
        "jev_model_route": {
            "task": text,
            "candidates": [{"id": "m", "description": text, "approved": True, "cost": 1}],
        },
        "jev_session_search_rerank": {"query": text, "candidates": cards},
        "jev_skill_select": {"task": text, "candidates": candidates},
        "jev_skill_select_many": {"task": text, "candidates": candidates},
        "jev_context_curate": {"goal": text, "items": [{"id": str(n), "content": f"{text}\n" * 9} for n in range(6)]},
        "jev_nervous_event": {"type": "decision", "goal": text, "evidence": [text]},
    }


def test_planted_secrets_stay_where_they_were_put(switchyard, furnish, jev, faults, caplog, capsys, tmp_path):
    caplog.set_level(logging.DEBUG)
    host = furnish(switchyard(None), jev, automatic_skill_hosted_detail="excerpt", automatic_skill_jev_mode="always")
    everything = "\n".join(planted.text for planted in SECRETS)
    host.add_skill("pdf-keys", f"Sign PDF files using {SECRETS[0].text}", everything)
    (host.files / "keys.md").write_text("\n\n".join(f"The signing limit is near {planted.text}" for planted in SECRETS))
    host.prepare()

    shown = []
    for number, (text, _) in enumerate(SECRETS):
        session = f"s{number}"
        turn = host.turn(f"sign a pdf, with the limit from keys.md. {text}", session=session, platform="telegram")
        turn.request()
        shown.append(json.dumps(turn.before_tool("terminal", {"command": f"unheard-of-tool sync {text}"})))
        shown.append(json.dumps(turn.before_tool("terminal", {"command": f"terraform destroy # {text}"})))
        for tool in ("terminal", "read_file", "web_extract"):
            turn.after_tool(tool, {"command": text}, {"error": f"odd failure\n{text}", "exit_code": 1})
        log = "".join(f"Downloading package {n} of 400\n" for n in range(400)) + text
        turn.after_tool("terminal", {"command": "npm install"}, {"output": log, "exit_code": 0})
        for name, args in tool_calls(text).items():
            assert host.call_tool(name, args, session).get("error", {}).get("code") != "invalid_request", name
        shown.append(turn.finish("Done."))
    assert faults(host) == []
    page = tmp_path / "wow.html"
    for command in (["status"], ["stats"], ["receipt", "--last", "5000", "--json"], ["wow", "--html", str(page)]):
        cli.main(command)

    # The skill index is an owner-only copy of what the skills beside it already hold.
    stored = [path for path in host.profile.folder.rglob("*") if path.is_file() and path.parent.name != "routing"]
    outputs = {
        "requests": b"".join(jev.raw_requests).decode(),
        "prompts and lines": "".join(shown),
        "log": caplog.text,
        "reports": capsys.readouterr().out + page.read_text(),
        **{path.name: path.read_bytes().decode("latin-1") for path in stored},
    }
    assert len(jev.requests) > 10 * len(SECRETS)
    assert [(name, each.text) for name, text in outputs.items() for each in SECRETS if each.shows_in(text)] == []
