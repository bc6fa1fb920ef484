"""Every job kind through every interface, at the usual size and at ten times that."""

import asyncio
import os
import statistics
import time
from functools import partial

from PIL import Image

from benchmarks.capture import SIZES, page_of_code, scene_on
from benchmarks.dsh import probe
from benchmarks.harness import elapsed_ms, median_ms, private_stack, table
from tests.dsh.harness import VERSIONS, Dsh
from tests.dsh.scripted_model import call
from tests.support.mcp import text_of, visionq_mcp
from tests.support.provider import Provider
from visionq_core.jobs.kinds import KINDS

RUNS = 7
CASES = {
    "preview, a 1000x800 page": ("preview", {"target": "short.html"}),
    "preview, 8,000 px of it": ("preview", {"target": "long.html", "full_page": True}),
    "capture, one 1080p frame": ("capture", {}),
    "capture, ten, flat out": ("capture", {"frames": 10, "interval_ms": 0}),
    "describe, 720p": ("describe", {"image": "small.png", "task": "ocr", "fresh": True}),
    "describe, 4K": ("describe", {"image": "large.png", "task": "ocr", "fresh": True}),
    "annotate, 720p": ("annotate", {"image": "small.png", "fresh": True}),
    "annotate, 4K": ("annotate", {"image": "large.png", "fresh": True}),
}


def write_inputs(folder):
    for name, rows in (("short", 20), ("long", 200)):
        lines = (
            f"<p style='height: 40px; margin: 0'>Order {n} <a href=#>shipped</a> <button>Track</button>"
            for n in range(rows)
        )
        (folder / f"{name}.html").write_text(f"<body style='margin: 0'>{''.join(lines)}")
    for name, size in (("small", (1280, 720)), ("large", SIZES["4K"])):
        Image.fromarray(page_of_code(*size, "#202020")).save(folder / f"{name}.png")


def as_tool(kind, fields):
    return KINDS[kind].tool, {KINDS[kind].parameters.get(name, name): value for name, value in fields.items()}


def as_command(kind, fields):
    yield kind
    for name, value in fields.items():
        yield from [] if name in KINDS[kind].arguments else [f"--{name.replace('_', '-')}"]
        yield from [] if value is True else [value]


async def through_mcp(stack, folder):
    async def once(tool, arguments):
        started = time.perf_counter()
        result = await session.call_tool(tool, arguments)
        assert not result.is_error, text_of(result)
        return (time.perf_counter() - started) * 1000

    async with visionq_mcp(stack, folder) as session:
        return [
            statistics.median([await once(*as_tool(*case)) for _ in range(RUNS + 1)][1:]) for case in CASES.values()
        ]


def main():
    with private_stack() as stack, Provider() as provider, scene_on(SIZES["1080p"], "Still screen") as desktop:
        settings = {f"VISIONQ_{name.upper()}": value for name, value in provider.settings.items()}
        settings |= {"VISIONQ_UNATTENDED_CAPTURE": "true", "VISIONQ_WARM_UP": "false", "DISPLAY": desktop.display}
        os.environ.update(settings)
        dsh = Dsh(VERSIONS[-1], stack.home.parent)
        dsh.install_on(stack)
        write_inputs(folder := dsh.workspace)

        def command(case):
            stack.run(*as_command(*case), cwd=folder).check_returncode()

        def cold(case):
            stack.stop()
            return elapsed_ms(lambda: command(case))

        def python(kind, fields):
            client.submit(KINDS[kind].spec(**fields)).wait()

        client = stack.client(folder)
        columns = [[cold(case) for case in CASES.values()]]
        columns.append([median_ms(partial(python, *case), RUNS, 1) for case in CASES.values()])
        columns.append(asyncio.run(through_mcp(stack, folder)))
        tools = {name: as_tool(*case) for name, case in CASES.items()}
        calls = {
            f"c{n}": call("time_call", runs=RUNS, tool=tool, args=args) for n, (tool, args) in enumerate(tools.values())
        }
        times = probe(dsh, calls, **settings)
        columns.append([float(times[label]["median"]) for label in calls])
        columns.append([median_ms(partial(command, case), 3, 0) for case in CASES.values()])
    table(["ms", "Cold, by command", "Python", "MCP", "DSH", "Command"], zip(CASES, *columns, strict=True))


if __name__ == "__main__":
    main()
