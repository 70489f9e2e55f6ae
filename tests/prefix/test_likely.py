"""Ranking by meaning, with the real embedding model."""

import pytest

from hermes_switchyard.prompt import ToolSpec
from hermes_switchyard_embeddings.local import DEFAULT_MODEL
from hermes_switchyard_prefix.likely.finder import Finder
from hermes_switchyard_prefix.likely.weights import fitted

TOOLS = [
    ToolSpec("cronjob_manage", "Manage scheduled jobs.", {}),
    ToolSpec("memory", "Save durable facts.", {}),
    ToolSpec("clarify", "Ask the user a question.", {}),
    ToolSpec("terminal", "Execute shell commands.", {}),
    ToolSpec("mcp__garden__water_bed", "Water a flower bed for some minutes.", {}),
    ToolSpec("mcp__fax__send_fax", "Send a document to a fax number.", {}),
]


def test_the_weights_were_fitted_to_the_default_embedder():
    assert fitted()["embedder"] == DEFAULT_MODEL


@pytest.mark.parametrize(
    ("message", "likely"),
    [
        ("nudge me each Tuesday about the recycling", ["cronjob_manage"]),
        ("please remember that I keep bees", ["memory"]),
        ("water the rose bed for ten minutes", ["mcp__garden__water_bed"]),
        ("draw a picture of a heron", []),  # Hermes has no such tool here
        ("what is two and two?", []),
        ("fix the failing test in parser.py", []),
    ],
)
def test_a_message_makes_only_the_tool_that_it_needs_likely(switchyard, message, likely):
    host = switchyard(["prefix", "embeddings"])
    with host.serving():
        assert host.kit("prefix").shared(Finder).likely(message, TOOLS, wait=True) == likely
