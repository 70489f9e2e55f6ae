"""Real Hermes against the strict provider. `test_bill.py` has the other formats."""

import pytest

from hermes_switchyard.testing import Use


@pytest.mark.parametrize(
    ("wire", "name", "life"),
    [("openrouter", "", 300), ("responses", "gpt-6", 3600)],
)
def test_hermes_reads_its_prefix_from_the_cache_until_it_expires(hermes, provider, wire, name, life):
    server = provider(wire, name)
    server.thinking = "Let me see."
    server.script = [[Use("read_file", {"path": "a.txt"}), Use("terminal", {"command": "echo hi"})], "One.", "Two."]
    (hermes.cwd / "a.txt").write_text("alpha\n")
    hermes.configure([])

    assert hermes.converse(["look", life - 60, "again", life + 1, "more"]) == ["One.", "Two.", "Done."]

    first, second, third, late = (call.tokens for call in server.calls)
    assert (first.read, second.read, late.read) == (0, first.prompt, 0)
    assert third.read >= first.prompt
    assert (first.written > 0) == (life == 300)
    assert "alpha" in str(server.requests[1])
    assert not any(call.dropped for call in server.calls)
    if wire == "responses":
        assert "Let me see." in str(server.requests[1])
