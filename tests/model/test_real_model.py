"""A real vision model behind a real OpenAI-compatible server."""

import json
import shutil
import subprocess

import httpx
import pytest

from tests.support.site import free_port
from tests.support.stack import EXAMPLE, ROOT, until
from visionq import Annotate, Preview

pytestmark = [pytest.mark.full, pytest.mark.timeout(900)]
TOOLS = ROOT / ".tools" / "vision" / "bin"


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    download = "from huggingface_hub import snapshot_download as d; print(d('HuggingFaceTB/SmolVLM-256M-Instruct', ignore_patterns='onnx/*'))"
    source = subprocess.run(
        [TOOLS / "python", "-c", download], check=True, stdout=subprocess.PIPE, text=True
    ).stdout.strip()
    folder = shutil.copytree(source, tmp_path_factory.mktemp("model") / "smol")
    config = folder / "preprocessor_config.json"
    config.write_text(json.dumps(json.loads(config.read_text()) | {"size": {"longest_edge": 512}}))  # ten times quicker
    port = free_port()
    options = ["--host", "127.0.0.1", "--port", str(port), "--device", "cpu", "--dtype", "bfloat16"]
    server = subprocess.Popen(
        ["env", "HF_HUB_OFFLINE=1", "HF_HUB_DISABLE_TELEMETRY=1", TOOLS / "transformers", "serve", folder, *options]
    )

    def is_up():
        try:
            return httpx.get(f"http://127.0.0.1:{port}/health", trust_env=False).is_success
        except httpx.TransportError:
            return False

    try:
        until(is_up, 180)
        yield {"base_url": f"http://127.0.0.1:{port}/v1", "model": str(folder), "max_tokens": 48}
    finally:
        server.kill()
        server.wait()


def test_it_reads_a_heading_and_its_invented_boxes_do_no_harm(stack, served, tmp_path):
    client = stack.client(tmp_path, **served)
    job = client.submit(Preview(target=str(EXAMPLE), width=640, height=400, question="What does the heading say?"))
    assert "choose a plan" in job.wait().answer.lower()
    result = client.submit(Annotate(image=job.id)).wait()
    assert result.provider == "custom"
    assert {each.source for each in result.elements} == {"dom"}
