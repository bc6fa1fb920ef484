"""Installs the build of DSH whose web UI boots, for the tests that drive it. The PyPI builds' UIs do not."""

import json
import os
import shutil
import sys

from prepare import TOOLS, once, run

FOLDER = TOOLS / "dsh-npm"
DSH = "@deepseek-ai/dsh@0.1.0-rc.8"
NODE = "nodejs=24"
PNPM = "pnpm@11"  # npm takes minutes and gigabytes to resolve DSH's packages
# Later releases satisfy DSH's version ranges, but it does not boot with them.
CORDIS = {
    "@deepseek-ai/cordis": "4.0.1",
    "@deepseek-ai/cordis-plugin-group": "1.0.1",
    "@deepseek-ai/cordis-plugin-hmr": "1.0.16",
    "@deepseek-ai/cordis-plugin-include": "1.0.6",
    "@deepseek-ai/cordis-plugin-loader": "1.0.2",
    "@deepseek-ai/cordis-plugin-timer": "1.1.3",
}


def dsh_web():
    """Leaves `dsh`, and the `node` that runs it, in FOLDER/bin."""
    once(FOLDER / "installed", [DSH, NODE, PNPM, json.dumps(CORDIS)], _install)


def _install():
    if not shutil.which("micromamba"):
        sys.exit("Install micromamba, which fetches the Node that DSH needs, then run this again.")
    print(f"Installing {DSH} into .tools/{FOLDER.name} ...", flush=True)
    shutil.rmtree(FOLDER, ignore_errors=True)
    run("micromamba", "create", "--yes", "--quiet", "--prefix", FOLDER, "--channel", "conda-forge", NODE)
    programs, project = FOLDER / "bin", FOLDER / "project"
    env = {**os.environ, "PATH": f"{programs}{os.pathsep}{os.environ['PATH']}"}
    run(programs / "npm", "install", "--global", "--prefix", FOLDER, "--no-fund", "--loglevel=error", PNPM, env=env)
    project.mkdir()
    (project / "package.json").write_text("{}")
    (project / "pnpm-workspace.yaml").write_text(json.dumps({"nodeLinker": "hoisted", "overrides": CORDIS}))
    run(programs / "pnpm", "add", "--ignore-scripts", "--loglevel=error", DSH, cwd=project, env=env)
    (programs / "dsh").symlink_to(project / "node_modules" / ".bin" / "dsh")


if __name__ == "__main__":
    dsh_web()
