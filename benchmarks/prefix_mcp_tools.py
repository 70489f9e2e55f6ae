"""Record the tool definitions of MCP servers: `python benchmarks/prefix_mcp_tools.py NAME=COMMAND... > FILE`.

Each server gets this process's environment, and is asked only for its list of tools.
"""

import asyncio
import json
import os
import shlex
import sys

from mcp import ClientSession, StdioServerParameters
from mcp.client.stdio import stdio_client


async def tools_of(command):
    program, *arguments = shlex.split(command)
    server = StdioServerParameters(command=program, args=arguments, env=dict(os.environ))
    async with stdio_client(server) as streams, ClientSession(*streams) as session:
        await session.initialize()
        listed = await session.list_tools()
        return [tool.model_dump(include={"name", "description", "inputSchema"}) for tool in listed.tools]


if __name__ == "__main__":
    servers = dict(argument.split("=", 1) for argument in sys.argv[1:])
    json.dump({name: asyncio.run(tools_of(command)) for name, command in servers.items()}, sys.stdout)
