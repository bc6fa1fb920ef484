"""An OpenAI-style model on loopback that makes the tool calls of a script, and keeps what it was sent."""

import base64
import io
import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from PIL import Image

LAST_WORDS = "The script is over."


def call(tool, **arguments):
    return {"name": tool, "arguments": json.dumps(arguments)}


class ScriptedModel:
    """A script is a list of steps. A step is `{label: call}`, or a function that makes one from the results so far."""

    def __init__(self, script):
        self.requests = []
        self._steps = iter(script)
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.model = self
        self.url = f"http://127.0.0.1:{self._server.server_port}/v1"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, kwargs={"poll_interval": 0.02}).start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()

    @property
    def first_tools(self):
        """The tools offered in the first request, by name."""
        return {tool["function"]["name"]: tool["function"] for tool in self.requests[0].get("tools", [])}

    @property
    def results(self):
        """The text of each call's result, by the call's label."""
        messages = self.requests[-1]["messages"]
        return {message["tool_call_id"]: message["content"] for message in messages if message["role"] == "tool"}

    @property
    def images(self):
        """Every picture that reached the model, in order."""
        contents = [message["content"] for message in self.requests[-1]["messages"]]
        parts = [part for content in contents if isinstance(content, list) for part in content]
        urls = [part["image_url"]["url"] for part in parts if part["type"] == "image_url"]
        return [Image.open(io.BytesIO(base64.b64decode(url.partition(",")[2]))) for url in urls]

    def answer(self, request):
        self.requests.append(request)
        step = next(self._steps, None)
        if step is None:
            return {"delta": {"role": "assistant", "content": LAST_WORDS}, "finish_reason": "stop"}
        calls = step(self.results) if callable(step) else step
        tool_calls = [
            {"index": index, "id": label, "type": "function", "function": function}
            for index, (label, function) in enumerate(calls.items())
        ]
        return {"delta": {"role": "assistant", "tool_calls": tool_calls}, "finish_reason": "tool_calls"}


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        chunk = {"id": "scripted", "choices": [{"index": 0, **self.server.model.answer(request)}]}
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        self.wfile.write(f"data: {json.dumps(chunk)}\n\ndata: [DONE]\n\n".encode())

    def log_message(self, *_):
        pass
