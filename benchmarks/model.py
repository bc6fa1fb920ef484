"""Many slow provider calls at once, and the cost of a cached answer."""

import json
import subprocess
import time

import psutil

from benchmarks.harness import elapsed_ms, median_ms, private_stack, table
from tests.support.pictures import words
from tests.support.provider import Provider, completion
from tests.support.stack import COMMAND, until
from visionq import Describe

CALL_S = 2


def slow(request):
    time.sleep(CALL_S)
    request.reply(json.dumps(completion("Fine.")))


def seconds_for(client, images):
    return (
        elapsed_ms(lambda: [job.wait() for job in [client.submit(Describe(image=each, fresh=True)) for each in images]])
        / 1000
    )


def main():
    with private_stack() as stack, Provider() as provider:
        provider.replies = [slow]
        client = stack.client(**provider.settings, providers={"custom": {"concurrency": 1000}}, autostart=False)
        images = [words(stack.home.parent / f"{number}.png", f"Image {number}", (1280, 720)) for number in range(256)]
        rows = []
        for workers, jobs in ((1, images), (4, images * 4)):
            while len(stack.workers("model")) < workers:
                started = stack.start(*COMMAND, "worker", "model", stderr=subprocess.DEVNULL)
                until(lambda: started.pid in stack.workers("model"))  # noqa: B023
            seconds_for(client, images[: 4 * workers])
            seconds = seconds_for(client, jobs)
            memory = max(psutil.Process(pid).memory_info().rss for pid in stack.workers("model")) / 1e6
            rows.append([workers, len(jobs), seconds, f"{seconds / (4 * CALL_S):.2f}x", len(jobs) / seconds, memory])
        table(
            [
                "Model workers",
                "Jobs, each a 2 s call",
                "Seconds",
                "Of the ideal 8 s",
                "Jobs a second",
                "RSS of one, MB",
            ],
            rows,
        )
        table(
            ["A cached answer", "ms"],
            [["From the Python client", median_ms(lambda: client.submit(Describe(image=images[0])).wait(), 100)]],
        )


if __name__ == "__main__":
    main()
