"""Run on the services' host: a page to preview, and a provider that answers slowly with the key that it was sent."""

import json
import threading
import time

from tests.support.provider import completion
from tests.support.site import Site


def answer(request):
    time.sleep(2)
    request.reply(json.dumps(completion(request.headers["authorization"].removeprefix("Bearer "))))


if __name__ == "__main__":
    site = Site(8000, "0.0.0.0")
    site.add("/", "<h1>Far away</h1>")
    site.add("/v1/chat/completions", answer)
    threading.Event().wait()
