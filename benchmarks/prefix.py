"""The size of real Hermes's first request behind 174 stock skills, and the time that prefix adds to a request.

    python benchmarks/prefix.py --data DATA [--mcp FILE]

FILE has MCP servers' answers to `tools/list`, by server, as `prefix_mcp_tools.py` writes them. Run it with each Hermes.
"""

import argparse
import copy
import json
import re
import statistics
import tempfile
import time
from contextlib import closing
from pathlib import Path

from bill import install_stock_skills
from prefix_rows import mcp_tools

from hermes_switchyard.testing import FakeModel, Hermes, Host

MCP_TOOLS = 130
UNDEFERRED = {"tools": {"tool_search": {"enabled": "off"}}}
# Stands in for the servers, so that Hermes prepares their schemas as it does any tool's.
PLUGIN = """
import json, pathlib

def register(ctx):
    for schema in json.loads(pathlib.Path(__file__).with_name("tools.json").read_text()):
        ctx.register_tool(name=schema["name"], toolset="recorded", schema=schema, handler=lambda *_, **__: "{}")
"""


def first_request(data, mcp, *, ours):
    """In a new home each time, since Hermes remembers the toolsets of its last start."""
    with tempfile.TemporaryDirectory() as folder, FakeModel() as model:
        hermes = Hermes(Path(folder), model)
        install_stock_skills(hermes.path, data)
        add_servers(hermes, mcp)
        config = {"plugins": {"enabled": ["hermes-switchyard"] * ours + ["recorded"]}, **(UNDEFERRED if mcp else {})}
        hermes.configure(None, {"features": {"embeddings": False}}, config=config)
        hermes.chat("What is the capital of Peru?")
        assert len(model.requests[0]["tools"]) > len(mcp), "Hermes did not declare the recorded tools"
        return model.requests[0]


def chars(request):
    return len(request["messages"][0]["content"]) + len(json.dumps(request["tools"]))


def change(plain, short):
    return f"{chars(plain):,} characters plain, {chars(short):,} with Switchyard ({chars(short) / chars(plain):.1%})"


def without_desktop(request):
    """Hermes 0.19.0 adds these only where Cua Driver is installed, as it is for our tests."""
    system = re.sub(r"# Computer Use .*?(?=## Skills)", "", request["messages"][0]["content"], count=1, flags=re.DOTALL)
    tools = [tool for tool in request["tools"] if tool["function"]["name"] != "computer_use"]
    return {"messages": [{"content": system}], "tools": tools}


def add_servers(hermes, tools):
    folder = hermes.path / "plugins/recorded"
    folder.mkdir(parents=True)
    (folder / "plugin.yaml").write_text("name: recorded\n")
    (folder / "__init__.py").write_text(PLUGIN)
    (folder / "tools.json").write_text(f"[{','.join(tool.text for tool in tools)}]")


def request_ms(folder, data, first, settings):
    """The median CPU time of a later request of 300 messages, through the kernel."""
    messages = [*first["messages"]]
    for number in range(149):
        call = {"id": f"call-{number}", "type": "function", "function": {"name": "terminal", "arguments": "{}"}}
        result = {"role": "tool", "tool_call_id": call["id"], "content": f"line {number}\n" * 200}
        messages += [{"role": "assistant", "content": None, "tool_calls": [call]}, result]
    install_stock_skills(folder, data)
    with closing(Host(folder)) as host:
        host.configure(["prefix", "routing"], settings)
        host.start()
        host.warm_up()
        turn = host.turn("What is the capital of Peru?")
        turn.request(first)
        times = []
        for number in range(2, 62):
            request = copy.deepcopy({**first, "messages": messages})  # as Hermes passes it
            ids = {"session_id": "session", "turn_id": "session:1", "api_call_count": number, **turn.route}
            start = time.process_time()
            host.fire("llm_request", request=request, original_request=request, **ids)
            times.append(time.process_time() - start)
    return statistics.median(times) * 1000


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--mcp", type=Path)
    args = parser.parse_args()
    for mcp in [[], mcp_tools(args.mcp)[:MCP_TOOLS]] if args.mcp else [[]]:
        plain, short = (first_request(args.data, mcp, ours=ours) for ours in (False, True))
        print(f"{len(plain['tools'])} tools: {change(plain, short)}")
        if any(tool["function"]["name"] == "computer_use" for tool in plain["tools"]):
            print(f"  without Cua Driver's tool and guidance: {change(*map(without_desktop, (plain, short)))}")
        with tempfile.TemporaryDirectory() as folder:
            on, shadow = (
                request_ms(Path(folder) / mode, args.data, plain, {"features": {"prefix": mode}})
                for mode in ("on", "shadow")
            )
        print(f"  a request of 300 messages: {on:.2f} ms, of which {shadow:.2f} without any edit", flush=True)


if __name__ == "__main__":
    main()
