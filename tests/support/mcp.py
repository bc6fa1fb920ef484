"""The official MCP client, on `visionq mcp`."""

import re
from contextlib import asynccontextmanager

from mcp import ClientSession, StdioServerParameters, stdio_client

from tests.support.stack import COMMAND


@asynccontextmanager
async def connected(command, env, cwd):
    server = StdioServerParameters(command=command[0], args=command[1:], env=dict(env), cwd=cwd)
    async with stdio_client(server) as streams, ClientSession(*streams) as session:
        await session.initialize()
        yield session


def visionq_mcp(stack, workspace, **env):
    return connected([*COMMAND, "mcp"], stack.env | env, workspace)


def text_of(result):
    return "\n".join(block.text for block in result.content if block.type == "text")


def id_in(result):
    return re.search(r"vq[0-9a-f]{18}", text_of(result))[0]
