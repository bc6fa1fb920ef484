"""A web server on loopback whose pages a test writes."""

import socket
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


class Request(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self):
        self.body = self.rfile.read(int(self.headers.get("content-length", 0)))
        self.server.requests.append(self)
        with suppress(ConnectionError):
            self.server.answer(self)

    do_POST = do_GET

    def reply(self, body, status=200, content_type="text/html; charset=utf-8", **headers):
        body = body.encode() if isinstance(body, str) else body
        self.send_response(status)
        for name, value in {"content_type": content_type, "content_length": len(body), **headers}.items():
            self.send_header(name.replace("_", "-"), str(value))
        self.end_headers()
        self.wfile.write(body)

    def hang(self):
        self.server.released.wait()

    def log_message(self, *_):
        pass


class Site(ThreadingHTTPServer):
    request_queue_size = 256
    block_on_close = False

    def __init__(self, port=0, host="127.0.0.1"):
        super().__init__((host, port), Request)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.requests = []
        self.released = threading.Event()
        self._pages = {}
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    def add(self, path, page, **options):
        """`page` is a body, or a function of the request. Gives its URL."""
        self._pages[path] = page if callable(page) else lambda request: request.reply(page, **options)
        return self.url + path

    def answer(self, request):
        page = self._pages.get(request.path.partition("?")[0])
        page(request) if page else request.reply("Not found", 404)

    def handle_error(self, *_):
        pass

    def __exit__(self, *_):
        self.released.set()
        self.shutdown()
        self.server_close()
