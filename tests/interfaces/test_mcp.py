import base64
import shutil

import anyio
import pytest

from tests.support.mcp import id_in, text_of, visionq_mcp
from tests.support.pictures import words
from tests.support.stack import EXAMPLE, until
from tests.support.trial import Trial
from visionq import Preview
from visionq.cli.derived import command_for
from visionq.tools import all_tools

pytestmark = pytest.mark.anyio


@pytest.fixture
def anyio_backend():
    return "asyncio"


async def test_a_host_gets_text_and_the_picture_and_can_fetch_them_again(stack, tmp_path):
    shutil.copy(EXAMPLE, tmp_path)
    async with visionq_mcp(stack, tmp_path) as session:
        tools = {tool.name: tool for tool in (await session.list_tools()).tools}
        assert "image_source" in tools["image_understand"].input_schema["required"]
        shot = await session.call_tool("meow_preview", {"target": "pricing.html", "width": None})
        assert base64.b64decode(shot.content[1].data).startswith(b"\x89PNG")
        assert text_of(await session.call_tool("vision_job", {"id": id_in(shot)})) == text_of(shot)

        meta = {"visionq/caller": {"workspace": str(tmp_path), "sees": False}}
        blind = await session.call_tool("vision_job", {"id": id_in(shot)}, meta=meta)
        assert [block.type for block in blind.content] == ["text"]
        assert "Choose a plan" in text_of(blind)

        wrong = await session.call_tool("image_understand", {"prompt": "?"})
        assert wrong.is_error
        assert "image_source is required" in text_of(wrong)


async def test_a_model_reads_only_its_workspace_and_its_own_jobs(stack, tmp_path):
    workspace = tmp_path / "workspace"
    workspace.mkdir()
    outside = words(tmp_path / "outside.png")
    (workspace / "link.png").symlink_to(outside)
    others = stack.client(tmp_path).submit(Preview(target=str(EXAMPLE)))
    others.wait()
    async with visionq_mcp(stack, workspace) as session:
        for source in (outside, "../outside.png", "link.png", f"file://{outside}", others.id):
            assert "not_allowed" in text_of(await session.call_tool("image_understand", {"image_source": source}))
        assert "not_allowed" in text_of(await session.call_tool("meow_preview", {"target": str(EXAMPLE)}))
        assert "not_allowed" in text_of(await session.call_tool("vision_job", {"action": "cancel", "id": others.id}))
        assert others.id not in text_of(await session.call_tool("vision_job", {"action": "list"}))
    async with visionq_mcp(stack, workspace, VISIONQ_FOLDERS=str(tmp_path)) as session:
        assert "Hello queue" in text_of(await session.call_tool("image_understand", {"image_source": outside}))


async def test_progress_arrives_and_giving_up_on_a_call_cancels_its_job(stack, tmp_path, screen):
    async with visionq_mcp(stack, tmp_path) as session:
        with anyio.CancelScope() as scope:

            async def give_up(done, total, _message):
                if total == 500:
                    scope.cancel()

            await session.call_tool("screenshot", {"frames": 500, "interval_ms": 100}, progress_callback=give_up)
        assert scope.cancelled_caught
        await anyio.to_thread.run_sync(until, lambda: stack.client().jobs(1)[0].status == "cancelled")


def test_a_new_kinds_row_is_all_that_its_tool_and_command_need():
    tool = next(tool for tool in all_tools() if tool.name == "trial")
    assert tool.parse({"seconds": "2"}) == Trial(seconds=2)
    assert "--limit-s" in [flag for parameter in command_for(tool).params for flag in parameter.opts]
