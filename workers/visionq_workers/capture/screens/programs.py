"""Running the system's own capture programs."""

import subprocess
import time
from collections.abc import Mapping, Sequence

from visionq_core import environment
from visionq_core.errors import MissingTool
from visionq_workers.runtime.context import Context


def start(command: Sequence[str], environ: Mapping[str, str]) -> subprocess.Popen[bytes]:
    try:
        pipes = subprocess.PIPE
        env = environment.pick(environment.SYSTEM) | dict(environ)
        return subprocess.Popen(command, env=env, stdin=subprocess.DEVNULL, stdout=pipes, stderr=pipes)
    except FileNotFoundError:
        raise MissingTool(
            f"This needs the program {command[0]}. Install it with your system's package manager."
        ) from None


def output_of(command: Sequence[str], context: Context, seconds: float = 10) -> bytes | None:
    """None if it fails or runs out of time."""
    until = time.monotonic() + seconds
    with start(command, context.environ) as process:
        try:
            while time.monotonic() < until:
                context.check()
                try:
                    output, _ = process.communicate(timeout=0.2)
                except subprocess.TimeoutExpired:
                    continue
                return None if process.returncode else output
            return None
        finally:
            process.kill()
