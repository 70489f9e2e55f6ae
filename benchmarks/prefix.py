"""The size of real Hermes's first request behind 174 stock skills, and the time that prefix adds to a request.

    python benchmarks/prefix.py --data DATA [--mcp FILE]

FILE has MCP servers' answers to `tools/list`, by server, as `prefix_mcp_tools.py` writes them. Run it with each Hermes.
"""

import argparse
import json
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


def first_request(hermes, *, ours, mcp):
    enabled = ["hermes-switchyard"] * ours + ["recorded"] * mcp
    hermes.configure(
        None,
        {"features": {"embeddings": False}},
        config={"plugins": {"enabled": enabled}} | (UNDEFERRED if mcp else {}),
    )
    hermes.chat("What is the capital of Peru?")
    return hermes.model.requests[-1]


def chars(request):
    return len(request["messages"][0]["content"]) + len(json.dumps(request["tools"]))


def add_servers(hermes, tools):
    folder = hermes.path / "plugins/recorded"
    folder.mkdir(parents=True)
    (folder / "plugin.yaml").write_text("name: recorded\n")
    (folder / "__init__.py").write_text(PLUGIN)
    (folder / "tools.json").write_text(f"[{','.join(tool.text for tool in tools)}]")


def request_ms(folder, data, first, features):
    """The median CPU time of a later request of 300 messages, through the kernel."""
    messages = [*first["messages"]]
    for number in range(149):
        call = {"id": f"call-{number}", "type": "function", "function": {"name": "terminal", "arguments": "{}"}}
        result = {"role": "tool", "tool_call_id": call["id"], "content": f"line {number}\n" * 200}
        messages += [{"role": "assistant", "content": None, "tool_calls": [call]}, result]
    install_stock_skills(folder, data)
    with closing(Host(folder)) as host:
        host.configure(features)
        host.start()
        turn = host.turn("What is the capital of Peru?")
        turn.request(first)
        times = []
        for number in range(2, 62):
            request = {**first, "messages": list(messages)}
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
    with tempfile.TemporaryDirectory() as folder, FakeModel() as model:
        hermes = Hermes(Path(folder), model)
        install_stock_skills(hermes.path, args.data)
        if args.mcp:
            add_servers(hermes, mcp_tools(args.mcp)[:MCP_TOOLS])
        for mcp in [False, True] if args.mcp else [False]:
            plain, short = (first_request(hermes, ours=ours, mcp=mcp) for ours in (False, True))
            sizes = f"{chars(plain):,} characters plain, {chars(short):,} with Switchyard"
            print(f"{len(plain['tools'])} tools: {sizes} ({chars(short) / chars(plain):.1%})")
            spent = request_ms(Path(folder) / f"timed-{mcp}", args.data, plain, ["prefix", "routing"])
            print(f"  a request of 300 messages: {spent:.2f} ms of CPU, the kernel's share included", flush=True)


if __name__ == "__main__":
    main()
