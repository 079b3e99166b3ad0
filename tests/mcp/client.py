"""Calls yarndiag's tools through the protocol's own Python client.

Usage: client.py MODE CALLS COMMAND...
CALLS is a JSON list of tools with their arguments. The tools' names and the replies are printed as JSON.
"""

import asyncio
import json
import sys

from mcp import Client, StdioServerParameters


async def main(mode: str, calls: str, command: str, *arguments: str) -> None:
    server = StdioServerParameters(command=command, args=list(arguments))
    async with Client(server, mode=mode, read_timeout_seconds=120) as client:
        tools = (await client.list_tools()).tools
        results = [await client.call_tool(*call) for call in json.loads(calls)]
    read_only = [tool.name for tool in tools if tool.annotations.read_only_hint]
    replies = [[result.is_error, result.content[0].text] for result in results]
    json.dump({"tools": read_only, "replies": replies}, sys.stdout)


asyncio.run(main(*sys.argv[1:]))
