"""Messages from recorded conversations, each with the conversation before it."""

import gzip
import json
from pathlib import Path
from typing import NamedTuple

PEOPLE = ("claude-code-entire", "claude-code-amytis")
AIRLINE = ("tau-airline",)
LABELS = Path(__file__).with_name("recorded_labels.json")


class Message(NamedTuple):
    conversation: str
    number: int
    """The conversation's, among those of its source."""
    text: str
    skills: list[str]
    """Those that it would be right to load. Most need none."""
    history: list[dict]


def messages(data, sources):
    labels = json.loads(LABELS.read_text(encoding="utf-8"))
    for source in sources:
        with gzip.open(data / "sessions" / f"{source}.jsonl.gz", "rt", encoding="utf-8") as lines:
            conversations = [json.loads(line) for line in lines]
        for number, conversation in enumerate(conversations):
            name, history = conversation["id"], conversation["messages"]
            for at, entry in enumerate(history):
                if entry["role"] == "user" and not entry.get("meta"):
                    yield Message(name, number, entry["content"], labels.get(name, {}).get(str(at), []), history[:at])
