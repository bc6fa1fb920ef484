"""An agent in the real DSH, started with a bare environment, uses the real server, Redis and workers."""

import re

import pytest
from PIL import Image, ImageDraw, ImageFont

from tests.dsh.scripted_model import call

TOOLS = {"image_understand", "accurate_vision", "meow_preview", "screenshot", "vision_job"}
PAGE = "<body style='background: rgb(0, 128, 255)'><h1>Quarterly harvest</h1><button>Order pears</button>"


@pytest.fixture
def dsh(dsh, stack):
    dsh.install({name: stack.env[name] for name in ("PATH", "VISIONQ_HOME")})
    (dsh.workspace / "page.html").write_text(PAGE)
    return dsh


def job_id(text):
    return re.search(r"vq[0-9a-f]{18}", text)[0]


def fetch(label):
    return lambda results: {"fetched": call("vision_job", action="result", id=job_id(results[label]))}


def test_a_model_that_sees_receives_the_pictures(dsh, display):
    script = [
        {"preview": call("meow_preview", target="page.html", width=640, height=480)},
        {"capture": call("screenshot", frames=3, interval_ms=50)},
        fetch("preview"),
    ]

    model = dsh.run(script, sees=True, env={"DISPLAY": display}).model

    assert model.first_tools.keys() >= TOOLS
    page, *frames, fetched = model.images
    assert page.size == (640, 480)
    assert page.convert("RGB").getpixel((600, 400)) == (0, 128, 255)
    assert (1280, 720) in [frame.size for frame in frames]
    assert fetched.tobytes() == page.tobytes()


def test_a_text_only_model_receives_the_words(dsh, display):
    sign = Image.new("RGB", (480, 120), "white")
    ImageDraw.Draw(sign).text((20, 30), "Platform 42", "black", ImageFont.load_default(48))
    sign.save(dsh.workspace / "sign.png")
    script = [
        {
            "preview": call("meow_preview", target="page.html"),
            "capture": call("screenshot", frames=3, interval_ms=50),
            "read": call("image_understand", image_source="sign.png", prompt="What does it say?"),
            "mistake": call("image_understand", image_source="absent.png", prompt="And this?"),
        },
        fetch("preview"),
    ]

    model = dsh.run(script, env={"DISPLAY": display}).model

    results = model.results
    assert model.images == []
    assert "Quarterly harvest" in results["preview"]
    assert "Order pears" in results["preview"]
    assert "3 frames of" in results["capture"]
    assert "Platform 42" in results["read"]
    assert re.match(r"Error: .*absent\.png", results["mistake"], re.DOTALL)
    assert job_id(results["fetched"]) == job_id(results["preview"])
    assert "Quarterly harvest" in results["fetched"]
