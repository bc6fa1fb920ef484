"""Stands in for an OpenAI-compatible vision provider."""

import json

from tests.support.site import Site


def completion(content, finish_reason="stop", **message):
    choice = {"message": {"role": "assistant", "content": content, **message}, "finish_reason": finish_reason}
    return {"choices": [choice], "usage": {"prompt_tokens": 100, "completion_tokens": 7}}


class Provider(Site):
    """Gives `replies` in turn, and repeats the last. One is a text, a body, or a function of the request."""

    def __init__(self):
        super().__init__()
        self.replies = ["A pricing page."]
        self.bodies = []
        self.settings = {"base_url": f"{self.url}/v1", "model": "test-vision", "api_key": "sk-test-0123456789"}

    def answer(self, request):
        self.bodies.append(json.loads(request.body))
        reply = self.replies.pop(0) if len(self.replies) > 1 else self.replies[0]
        if callable(reply):
            reply(request)
        else:
            request.reply(json.dumps(completion(reply) if isinstance(reply, str) else reply), 200, "application/json")
