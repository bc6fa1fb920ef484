"""Runs the real DSH, headless, against a scripted model."""

import json
import subprocess
from dataclasses import dataclass
from pathlib import Path

from click.testing import CliRunner

from tests.dsh.scripted_model import LAST_WORDS, ScriptedModel
from visionq.cli.dsh import dsh as dsh_commands

VERSIONS = ["0.1.5rc1", "0.2.1rc2"]
TOOLS = Path(__file__).parents[2] / ".tools"

# The first three report to DeepSeek. The last would call the model for a title, and crashes 0.1.5rc1.
DISABLED_ROWS = [
    "session-telemetry-otel",
    "plugin-package-inventory-deepseek",
    "session-log-deepseek",
    "session-title-llm",
]


@dataclass
class Turn:
    model: ScriptedModel
    process: subprocess.CompletedProcess


class Dsh:
    """One build of DSH with a home and a workspace of its own."""

    def __init__(self, version, folder):
        self.bin = TOOLS / f"dsh-{version}" / "bin"
        assert (self.bin / "dsh").exists(), f"DSH {version} is missing: run scripts/test, which installs it"
        self.folder = folder
        self.home = folder / "dsh home"
        self.profile = self.home / "profiles" / "headless"
        self.workspace = folder / "工作 space"
        self.workspace.mkdir()
        self.env = {"DSH_HOME": str(self.home), "DSH_TELEMETRY_DISABLED": "1"}

    def visionq(self, *arguments, env=None):
        """Run `visionq dsh ...` from a shell that has this DSH on its PATH."""
        env = {"PATH": "/usr/bin:/bin", "VISIONQ_HOME": None, **(env or {}), **self.env}
        env["PATH"] += f":{self.bin}"
        return CliRunner().invoke(dsh_commands, arguments, env=env, catch_exceptions=False).output

    def install(self, env=None):
        self.visionq("install", "--profile", "headless", env=env)

    def replace_server(self, *command):
        """Have the installed plugin start `command` instead of `visionq mcp`."""
        launch = json.loads(self.launch_record.read_text())
        self.launch_record.write_text(json.dumps({**launch, "command": [str(word) for word in command]}))

    @property
    def launch_record(self):
        return self.profile / "node_modules" / "dsh-visionq" / "launch.json"

    def run(self, script=(), *, sees=False, env=None, rows=(), finishes=True):
        """Run one turn in a bare environment, with `rows` as a last layer of configuration."""
        with ScriptedModel(script) as model:
            patch = self.folder / "patch.yml"
            patch.write_text(json.dumps([*_model_rows(model.url, sees), *rows]))
            process = subprocess.run(
                [self.bin / "dsh", "--profile", "headless", "--patch", patch, "Follow the script."],
                cwd=self.workspace,
                env={"PATH": "/nowhere", "HOME": str(self.folder), "SCRIPTED_KEY": "none", **self.env, **(env or {})},
                stdin=subprocess.DEVNULL,
                capture_output=True,
                text=True,
                timeout=120,
            )
        if finishes:
            assert (process.returncode, process.stdout.strip()) == (0, LAST_WORDS), process.stderr
        return Turn(model, process)


def _model_rows(url, sees):
    model = {"id": "scripted", "input": ["text", "image"] if sees else ["text"]}
    provider = {"api": "openai-completions", "baseURL": url, "apiKeyEnv": "SCRIPTED_KEY", "models": [model]}
    return [
        {"id": "llm-pi-ai", "config": {"providers": {"loopback": provider}}},
        {"id": "agent-default-model", "config": {"provider": "loopback", "model": "scripted"}},
        *({"id": row, "disabled": True} for row in DISABLED_ROWS),
    ]
