"""Cache markers in real Hermes, against a provider that keeps a cache and refuses bad markers."""

import pytest

from hermes_switchyard.testing import Use


@pytest.mark.parametrize("wire", ["anthropic", "openrouter"])
def test_a_conversation_starts_warm_after_the_memory_has_changed(hermes, provider, wire):
    strict = provider(wire)
    hermes.configure(["cache"])
    strict.thinking = "hm"
    strict.script = [Use("memory", {"action": "add", "target": "user", "content": "Prefers tea."}), "Noted.", "Tea."]
    hermes.chat("remember that I prefer tea")
    hermes.chat("what do I drink?")
    first, second, other = strict.calls
    assert "Prefers tea." in str(other.body)
    assert second.tokens.read >= first.tokens.prompt - 1
    assert other.tokens.read > 0.85 * other.tokens.prompt


def test_the_hour_is_asked_for_once_breaks_have_shown_that_it_pays(hermes, provider):
    strict = provider("anthropic")
    hermes.configure(["cache"])
    hermes.converse(["read this:" + "\nworker 7 timed out" * 4_000, 900, "why?", "and?", 900, "so?"])
    assert strict.calls[1].tokens.read == 0
    assert strict.calls[3].tokens.read >= strict.calls[2].tokens.prompt - 1
