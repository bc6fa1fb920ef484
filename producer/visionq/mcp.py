"""The tool table as an MCP server on standard input and output."""

import base64
import threading
from contextlib import suppress
from pathlib import Path
from typing import Any

import anyio
import mcp_types as types
from anyio import from_thread, to_thread
from mcp.server.context import ServerRequestContext
from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server

from visionq.client import Client
from visionq.fitting import fit
from visionq.job import Job
from visionq.text.jobs import reply_to
from visionq.text.reply import Reply
from visionq.tools import JOB_TOOL, JobRequest, Tool, all_tools
from visionq_core import __version__
from visionq_core.errors import BadInput, VisionqError
from visionq_core.jobs.base import Picture, Result
from visionq_core.jobs.order import Caller
from visionq_core.jobs.preview import Preview
from visionq_core.logs import configure_logging

CALLER_META = "visionq/caller"
"""Where the DSH plugin says who is calling. A model can set arguments, but not this."""
WAIT_S = 45
"""Hosts commonly give a call 60 s. A job that takes longer answers with its ID."""


class Call:
    """One tool call, carried out on a thread of its own."""

    def __init__(self, client: Client, tool: Tool, context: ServerRequestContext[Any]) -> None:
        self._client = client
        self._tool = tool
        self._context = context
        self.abandoned = False

    def answer(self, arguments: dict[str, Any]) -> Reply:
        try:
            form = self._tool.parse(arguments)
            outcome = self._tool.run(self._client, form)
            if isinstance(outcome, Job):
                outcome = self._wait(outcome, 0 if isinstance(form, JobRequest) and not form.wait else WAIT_S)
            return fit(outcome, self._client.caller, self._client.store)
        except VisionqError as error:
            return Reply(f"[{error.code}] {error}", failed=True)

    def _wait(self, job: Job[Result], seconds: float) -> Reply:
        progress = None
        for state in job.watch(seconds):
            if self.abandoned:
                if self._tool is not JOB_TOOL:  # giving up on a look-up is no reason to stop the job
                    job.cancel()
                break
            if state.progress and state.progress != progress and not state.ended:
                progress = state.progress
                from_thread.run(self._context.session.report_progress, progress.done, progress.total)
        how_to_fetch = f"It goes on. For the result, call {JOB_TOOL.name} with this id and wait true."
        return reply_to(state, self._client.caller, how_to_fetch)


def build_server(client: Client) -> Server[Any]:
    tools = {tool.name: tool for tool in all_tools()}
    threads = anyio.CapacityLimiter(512)

    async def list_tools(_context: ServerRequestContext[Any], _params: object) -> types.ListToolsResult:
        listed = [
            types.Tool(name=name, description=tool.description, input_schema=tool.schema())
            for name, tool in tools.items()
        ]
        return types.ListToolsResult(tools=listed)

    async def call_tool(
        context: ServerRequestContext[Any], params: types.CallToolRequestParams
    ) -> types.CallToolResult:
        if params.name not in tools:
            text = f"[{BadInput.code}] There is no tool {params.name}. There are: {', '.join(tools)}."
            return types.CallToolResult(content=[types.TextContent(text=text)], is_error=True)
        meta: Any = dict(context.meta or {}).get(CALLER_META)
        caller = Caller.model_validate({"workspace": client.caller.workspace, **(meta or {}), "trusted": False})
        call = Call(client.acting_for(caller), tools[params.name], context)
        try:
            reply = await to_thread.run_sync(
                call.answer, params.arguments or {}, abandon_on_cancel=True, limiter=threads
            )
        finally:
            call.abandoned = True
        pictures = [_link(each) if meta else _inline(each) for each in reply.pictures]
        return types.CallToolResult(content=[types.TextContent(text=reply.text), *pictures], is_error=reply.failed)

    return Server("visionq", version=__version__, on_list_tools=list_tools, on_call_tool=call_tool)


def _media_type(path: Path) -> str:
    return f"image/{path.suffix[1:]}"  # the store names each file by its format


def _link(picture: Picture) -> types.ResourceLink:
    """The plugin runs on this machine, so it reads the file itself."""
    return types.ResourceLink(uri=picture.path.as_uri(), name=picture.path.name, mime_type=_media_type(picture.path))


def _inline(picture: Picture) -> types.ImageContent:
    return types.ImageContent(
        data=base64.b64encode(picture.path.read_bytes()).decode(), mime_type=_media_type(picture.path)
    )


def warm_up(client: Client) -> None:
    """Start the workers and a browser while the model is still reading its prompt."""
    page = Path(__file__).with_name("warm-up.html")
    with suppress(VisionqError):  # the first real call reports it
        if client.settings().autostart and client.settings().warm_up:
            caller = Caller(workspace=page.parent, read_only=True)
            reply_to(client.acting_for(caller).submit(Preview(target=page.name)).settle(WAIT_S), caller, "")


def serve(client: Client) -> None:
    async def run() -> None:
        server = build_server(client)
        async with stdio_server() as (reader, writer):
            await server.run(reader, writer, server.create_initialization_options())

    configure_logging()
    threading.Thread(target=warm_up, args=(client,), daemon=True).start()
    anyio.run(run)
