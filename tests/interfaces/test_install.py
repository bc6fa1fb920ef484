"""Installed as a user would, and run from outside the checkout."""

import json
import subprocess
import sys

import pytest

from tests.support.stack import ROOT


def run(*command, **options):
    return subprocess.run(list(map(str, command)), check=True, stdout=subprocess.PIPE, text=True, **options).stdout


@pytest.mark.full
@pytest.mark.timeout(900)
@pytest.mark.parametrize("source", ["wheel", "git"])
def test_an_install_runs_a_preview(source, own_stack, tmp_path):
    if source == "wheel":
        run(sys.executable, "-m", "build", "--outdir", tmp_path, ROOT)
    package = next(tmp_path.glob("*.whl"), f"git+{ROOT.as_uri()}")
    run(sys.executable, "-m", "venv", tmp_path / "venv")
    run(tmp_path / "venv/bin/pip", "install", "-q", "-c", ROOT / "constraints.txt", package)
    (tmp_path / "page.html").write_text("<h1>Installed</h1>")
    visionq, options = tmp_path / "venv/bin/visionq", {"cwd": tmp_path, "env": own_stack.env}
    state = json.loads(run(visionq, "preview", "page.html", "--json", **options))
    assert [element["text"] for element in state["result"]["elements"]] == ["Installed"]
    listing = "from visionq_core.files import bundled as b; "
    listing += "print(b('Procfile').read_text(), *b('producer/dsh-plugin').iterdir())"
    bundled = run(tmp_path / "venv/bin/python", "-c", listing, **options)
    assert "visionq worker browser" in bundled
    assert "package.json" in bundled
    assert str(ROOT) not in bundled
