"""Every feature together in real Hermes, across a restart."""

import re

from hermes_switchyard.testing import Use


def test_injected_context_survives_a_restart_byte_for_byte(hermes, model):
    hermes.configure_everything({"evidence_finder_root": str(hermes.cwd)})
    hermes.add_skill("pdf-tools", "Merge, split and fill in PDF files and forms", "Merge PDF files with qpdf.")
    hermes.add_skill("calendar", "Add, move and list calendar events", "Use the calendar tool for events.")
    (hermes.cwd / "notes.md").write_text("## Retries\n\nThe retry limit is 7.\n\n## Owners\n\nThe data team.\n")
    model.script = [Use("terminal", {"command": "echo merged"})]

    first = hermes.run("chat", "-Q", "-q", "merge these two PDF files with qpdf")
    session = re.search(r"session_id: (\S+)", first.stderr)[1]
    for message in ("In notes.md, find the retry limit", "merge two more PDF files with qpdf"):
        assert hermes.chat(message, "--resume", session).strip().endswith("Done.")

    last = [message["content"] for message in model.requests[-1]["messages"] if message["role"] == "user"]
    assert ["Merge PDF files with qpdf." in text for text in last] == [True, False, False]
    assert "The retry limit is 7." in last[1]
    for message in (message for request in model.requests for message in request["messages"]):
        message.pop("name", None)  # plain Hermes drops this from tool results when it resumes
    for earlier, later in zip(model.requests, model.requests[1:], strict=False):
        assert later["messages"][: len(earlier["messages"])] == earlier["messages"]
        assert later["tools"] == earlier["tools"]
