"""An MCP server that misbehaves on request, in ways that the real one cannot be made to."""

import json
import os
import sys
from pathlib import Path

TOOLS = ["taken", "echo", "fail", "die", "babble", "flood", "malformed", "show", "meet", "hang"]
waiting_to_meet = []


def reply(request, result):
    print(json.dumps({"jsonrpc": "2.0", "id": request["id"], "result": result}, ensure_ascii=False), flush=True)


def say(request, text, *links, **flags):
    reply(request, {"content": [{"type": "text", "text": text}, *links], **flags})


def run_tool(request):
    params = request["params"]
    match params["name"]:
        case "echo":
            facts = {"pid": os.getpid(), "env": dict(os.environ), **params["_meta"], **params["arguments"]}
            say(request, json.dumps(facts, ensure_ascii=False))
        case "fail":
            say(request, "Try a smaller one.", isError=True)
        case "die":
            sys.exit("out of luck")
        case "babble":
            sys.stdout.buffer.write(b'hello\nnull\n[1]\n{"id": 999}\n\xff\xfe{\n')
            say(request, "still here")
        case "flood":
            while True:
                sys.stdout.write("x" * 65536)
        case "malformed":
            reply(request, {"content": [None]})
        case "show":
            files = [Path(name).absolute() for name in params["arguments"]["files"]]
            link = {"type": "resource_link", "mimeType": "image/png"}
            links = ({**link, "uri": file.as_uri(), "name": file.name} for file in files)
            say(request, "the words", *links, isError=params["arguments"].get("failed", False))
        case "meet":  # answers only when two calls are open at once, and the later one first
            waiting_to_meet.append(request)
            if len(waiting_to_meet) == 2:
                for waiting in reversed(waiting_to_meet):
                    say(waiting, waiting["params"]["arguments"]["who"])
        case "hang":
            Path("hanging").write_text(str(request["id"]))


for line in sys.stdin:
    request = json.loads(line)
    match request["method"]:
        case "initialize":
            reply(request, {"instructions": "Write {{ msg }} in Vue."})
        case "tools/list":
            tools = [{"name": name, "description": name, "inputSchema": {"type": "object"}} for name in TOOLS]
            reply(request, {"tools": tools})
        case "tools/call":
            run_tool(request)
        case "notifications/cancelled":
            Path("cancelled").write_text(str(request["params"]["requestId"]))
