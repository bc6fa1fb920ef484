import pytest

from tests.support.pictures import words
from visionq import Describe


@pytest.fixture
def image(tmp_path):
    return words(tmp_path / "words.png")


@pytest.fixture
def ask(stack, provider, tmp_path, image):
    """Describe an image through a preset that is pointed at the local server. Gives the job's final state."""

    def describe(vendor="custom", settings=None, **spec):
        own = {"base_url": f"{provider.url}/v1", "api_key": "sk-0123456789", "model": "eyes"}
        client = stack.client(tmp_path, **{"provider": vendor, "providers": {vendor: own}} | (settings or {}))
        return client.submit(Describe(**{"image": image, "fresh": True} | spec)).settle()

    return describe
