"""The requests that prefix's ranking is fitted to and scored on. Even positions are for fitting, odd ones held out."""

import json

from common import read_jsonl, recordings

from hermes_switchyard import Conversation, Turn
from hermes_switchyard.prompt import ToolSpec

FITTING, HELD_OUT = 0, 1
PEOPLE = ("claude-code-amytis", "claude-code-entire")
MAY_NEED_A_TOOL = ("freeze_account", "order", "pay_bill", "timer", "transfer", "weather")


def sections(path):
    """The lines under each `[heading]`."""
    found = {}
    for line in path.read_text(encoding="utf-8").splitlines():
        if line.startswith("["):
            rows = found.setdefault(line[1:-1], [])
        elif line and not line.startswith("#"):
            rows.append(line)
    return found


def conversations(data, half, sources="*"):
    return [each["messages"] for each in recordings(data, sources, slice(half, None, 2))]


def prose_of(message):
    return Turn("", Conversation(""), message).prose


def typed(data, half):
    """What people typed in the recorded conversations. Nearly all of it needs only everyday tools."""
    messages = (message for source in PEOPLE for each in conversations(data, half, source) for message in each)
    return [
        prose_of(message["content"]) for message in messages if message["role"] == "user" and not message.get("meta")
    ]


def everyday_talk(data, half):
    """Small talk and sums from public sets, without the kinds of request that may need a tool."""
    rows = read_jsonl(data / "effort/public.jsonl")[half::2]
    return [row["text"] for row in rows if row["kind"] not in MAY_NEED_A_TOOL]


def metatool(data, half):
    """Other people's tools, and requests for them. The halves share no tool, though each is ranked among all."""
    tools = [
        ToolSpec(row["name"], row["description"], {}) for row in read_jsonl(data / "routing/metatool/catalog.jsonl")
    ]
    own = {tool.name for tool in tools[half::2]}
    rows = read_jsonl(data / "routing/metatool/dev.jsonl")
    needing = [(row["text"], row["skills"]) for row in rows if own.intersection(row["skills"])]
    return tools, needing, [row["text"] for row in rows if not row["skills"]][half::2]


def mcp_tools(path):
    servers = json.loads(path.read_text(encoding="utf-8"))
    listed = ((server, tool) for server, tools in servers.items() for tool in tools)
    return [ToolSpec(f"mcp__{name}__{tool['name']}", tool["description"], tool["inputSchema"]) for name, tool in listed]
