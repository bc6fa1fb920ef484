"""DSH's own page, in Chromium. Screenshots, light and dark, are left in each test's temporary folder."""

import base64
import io
import itertools
import json
import re
import shutil
from pathlib import Path
from urllib.parse import unquote, urlsplit

import pytest
from PIL import Image, ImageDraw, ImageFont
from playwright.sync_api import expect, sync_playwright

from tests.dsh.harness import Dsh
from tests.dsh.scripted_model import call
from tests.dsh.web_server import NPM_BUILD, TalkingModel, serving
from tests.support.pictures import words
from tests.support.screen import Desktop
from tests.support.stack import EXAMPLE, until
from visionq_workers.browser.locate import find_browser

pytestmark = pytest.mark.full
expect.set_options(timeout=30_000)

PASTE = """async (composer, base64) => {
  const clipboardData = new DataTransfer();
  const bytes = Uint8Array.from(atob(base64), (letter) => letter.charCodeAt(0));
  clipboardData.items.add(new File([bytes], "image.png", { type: "image/png" }));
  composer.dispatchEvent(new ClipboardEvent("paste", { clipboardData, bubbles: true, cancelable: true }));
}"""


@pytest.fixture
def dsh(tmp_path):
    return Dsh(NPM_BUILD, tmp_path)


@pytest.fixture
def model():
    with TalkingModel() as model:
        yield model


@pytest.fixture
def desktop():
    with Desktop(1280, 720, manager=False) as desktop:
        yield desktop


@pytest.fixture
def page(dsh, own_stack, model, desktop):
    with serving(dsh, own_stack, model, DISPLAY=desktop.display) as address, sync_playwright() as playwright:
        loopback_only = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
        browser = playwright.chromium.launch(executable_path=find_browser("", None), args=[loopback_only])
        page = browser.new_context(viewport={"width": 1200, "height": 860}, locale="en-US").new_page()
        errors = []
        page.on("pageerror", lambda error: errors.append(error.message))
        page.on("console", lambda message: print(message.text))
        page.goto(address)
        page.get_by_role("button", name="Continue").click()
        expect(page.get_by_role("dialog")).to_have_count(0)
        expect(page.get_by_role("button", name="reader")).to_be_enabled()
        yield page
        page.screenshot(path=dsh.folder / "last.png")  # shows where a failed test stood
        browser.close()
    assert errors == []


def sign(words, colour="white", size=(480, 160)):
    image = Image.new("RGB", size, colour)
    ImageDraw.Draw(image).text((24, 50), words, "black", ImageFont.load_default(48))
    return image


def fence(content):
    return f"```img\n{content if isinstance(content, str) else json.dumps(content)}\n```\n\n"


def send(page, words):
    page.locator("textarea").press_sequentially(words)
    page.locator("textarea").press("Enter")


def paste(page, image):
    image.save(buffer := io.BytesIO(), "PNG")
    page.locator("textarea").evaluate(PASTE, base64.b64encode(buffer.getvalue()).decode())


def width_once_loaded(image):
    image.scroll_into_view_if_needed()
    return until(lambda: image.evaluate("image => image.naturalWidth"))


def photograph(page, dsh, name):
    for scheme in ("dark", "light"):
        page.emulate_media(color_scheme=scheme)
        expect(page.locator("html")).to_have_css("color-scheme", scheme)
        page.screenshot(path=dsh.folder / f"{name}-{scheme}.png", animations="disabled")


def test_a_fence_becomes_pictures_and_what_cannot_be_shown_says_why(page, dsh, model, site):
    (dsh.workspace / "new").mkdir()
    sign("Top", "gold").save(dsh.workspace / "new" / "top.png")
    sign("Old", "skyblue", (320, 160)).save(dsh.workspace / "old.tga")
    sign("Secret").save(dsh.folder / "outside.png")
    (dsh.workspace / "a.svg").write_text(
        '<svg xmlns="http://www.w3.org/2000/svg" width="90" height="90"><circle cx="45" cy="45" r="40" fill="teal"/><script>window.ran = true</script></svg>'
    )
    grid = [{"path": str(dsh.workspace / "old.tga")}, {"url": "/plugins/visionq/files/a.svg", "label": "<b>bold</b>"}]
    model.words = (
        fence(r'{"path": "new\top.png", "label": "Unescaped"}')
        + fence({"images": grid})
        + fence({"images": [{"path": "../outside.png"}, {"url": f"{site.url}/far.png"}]})
        + fence('{"path": ')
    )
    asked = []
    page.on("request", lambda request: asked.append(request.url))

    send(page, "Show me.")

    images = page.locator(".vq-gallery img")
    expect(page.locator(".vq-gallery .vq-error")).to_contain_text("outside")
    assert [width_once_loaded(image) for image in images.all()] == [480, 320, 90]
    expect(page.locator("figcaption")).to_have_text(["Unescaped", "<b>bold</b>"])
    expect(page.locator(".md-code-block pre:visible")).to_have_text('{"path":')
    photograph(page, dsh, "fence")
    assert f"{site.url}/far.png" not in asked
    site.add("/far.png", Path(words(dsh.workspace / "far.png")).read_bytes(), content_type="image/png")
    with page.expect_request(f"{site.url}/far.png"):
        page.get_by_role("button", name="Load the picture from").click()
    expect(images).to_have_count(4)
    assert width_once_loaded(images.nth(3)) == 480

    model.words = fence(r'{"images": [{"path": "C:\new\top.png"}, {"path": "D:\\\u56fe\\a.png"}]}')
    send(page, "And on Windows?")
    expect(page.locator(".vq-gallery .vq-error")).to_have_count(3)
    paths = {unquote(urlsplit(url).path).removeprefix("/plugins/visionq/files/") for url in asked}
    assert {"C:/new/top.png", "D:/图/a.png"} <= paths

    page.reload()
    images.nth(2).dblclick()
    with page.expect_popup() as original:
        page.get_by_role("link", name="Original").click()
    expect(original.value.locator("circle")).to_be_visible()
    assert original.value.evaluate("[window.ran, window.origin]") == [None, "null"]


def test_the_viewer_zooms_about_the_cursor_drags_and_steps_through_a_sequence(page, dsh, model):
    for name in ("one", "two"):
        sign(name, "gold", (2400, 1200)).save(dsh.workspace / f"{name}.png")
    model.words = fence({"images": [{"path": f"{name}.png", "label": name} for name in ("one", "two")]})
    send(page, "Show me.")
    page.locator(".vq-gallery img").first.dblclick()
    viewer = page.locator(".vq-viewer")
    zoom, image = viewer.locator("output"), viewer.locator("img")
    expect(zoom).to_have_text("47%")
    photograph(page, dsh, "viewer")

    def under_cursor():
        box = image.bounding_box()
        return (300 - box["x"]) / box["width"], (250 - box["y"]) / box["height"]

    page.mouse.move(300, 250)
    spot = under_cursor()
    for direction, limit in ((1, "5%"), (-1, "2000%")):
        for _ in range(45):
            page.mouse.wheel(0, 100 * direction)
        expect(zoom).to_have_text(limit)
        assert under_cursor() == pytest.approx(spot, abs=0.002)
    for scale in ("100%", "250%", "100%"):
        page.mouse.dblclick(300, 250)
        expect(zoom).to_have_text(scale)
    before = image.bounding_box()
    page.mouse.down()
    page.mouse.move(360, 210)
    page.mouse.up()
    dragged = image.bounding_box()
    assert (dragged["x"] - before["x"], dragged["y"] - before["y"]) == pytest.approx((60, -40), abs=0.1)

    for key, caption in (("ArrowRight", "2 / 2 · two"), ("ArrowRight", "2 / 2 · two"), ("ArrowLeft", "1 / 2 · one")):
        page.keyboard.press(key)
        expect(viewer.locator("span")).to_have_text(caption)
    assert image.bounding_box() == dragged
    for button, scale in (("Fit", "47%"), ("100%", "100%")):
        viewer.get_by_role("button", name=button).click()
        expect(zoom).to_have_text(scale)
    page.keyboard.press("Escape")
    expect(viewer).to_have_count(0)
    page.locator(".vq-gallery img").last.dblclick()
    viewer.get_by_role("button", name="Close").click()
    expect(viewer).to_have_count(0)


def test_cards_show_pictures_and_text_and_a_capture_waits_for_approval(page, dsh, model, own_stack):
    own_stack.run("config", "handover_s", 60)
    shutil.copy(EXAMPLE, dsh.workspace)
    model.steps.append({"preview": call("meow_preview", target="pricing.html", width=1000, height=380)})
    send(page, "How does the pricing page look?")
    cards = page.locator(".vq-card")
    assert width_once_loaded(cards.locator("img")) == 1000
    expect(page.get_by_text("Done.")).to_be_visible()
    photograph(page, dsh, "card")
    cards.locator("summary").click()
    expect(cards.locator("pre")).to_contain_text("1000x380")

    model.steps.append({"capture": call("screenshot"), "mistake": call("img_serve", path="<i>absent.png")})
    send(page, "And my screen?")
    expect(page.get_by_text("Capture the screen").first).to_be_visible()
    photograph(page, dsh, "approval")
    assert [job.kind for job in dsh.jobs(own_stack)] == ["preview"]
    page.get_by_role("button", name="Allow once").click()

    assert width_once_loaded(cards.nth(1).locator("img").first) == 1280
    expect(cards.nth(2).locator(".vq-error")).to_contain_text("<i>absent.png")


def test_the_card_of_a_background_job_gets_its_frames_when_the_job_ends(page, dsh, model, own_stack, desktop):
    own_stack.run("config", "unattended_capture", "true")
    model.steps.append({"capture": call("screenshot", frames=20, interval_ms=100, run_in_background=True)})

    send(page, "Watch my screen.")

    show_all, colours = page.get_by_role("button", name="Show all"), itertools.count(0x203040, 0x1F0B35)

    def repaint_and_look():
        desktop.root.change_attributes(background_pixel=next(colours) % 2**24)
        desktop.root.clear_area()
        desktop.x.sync()
        return show_all.is_visible()

    until(repaint_and_look)
    show_all.click()
    assert "background job" in model.results["capture"]
    page.keyboard.press("ArrowRight")
    expect(page.locator(".vq-viewer span")).to_contain_text("2 / ")
    assert width_once_loaded(page.locator(".vq-viewer img")) == 1280
    page.keyboard.press("Escape")
    photograph(page, dsh, "frames")


def test_a_paste_reaches_a_text_only_model_as_the_same_text_at_every_step(page, dsh, model):
    def ask_about_it(_results):
        job = re.search(r"Pasted image (vq\w+)", json.dumps(model.requests[-1]))[1]
        return {"asked": call("image_understand", image_source=job, prompt="Read the text.")}

    model.steps.append(ask_about_it)
    paste(page, sign("Platform 42"))
    paste(page, sign("Gate 17"))
    expect(page.locator("textarea")).to_have_value(re.compile("Platform 42.*Gate 17", re.DOTALL))
    photograph(page, dsh, "paste")

    send(page, "Where do I go?")

    expect(page.get_by_text("Done.")).to_be_visible()
    first, *later = (
        [each for each in request["messages"] if "Where do I go?" in json.dumps(each)] for request in model.requests
    )
    assert "Platform 42" in json.dumps(first)
    assert later[-1] == first
    assert "Platform 42" in model.results["asked"]
    assert model.images == []


def test_a_paste_reaches_a_model_that_sees_as_an_image(page, model):
    page.get_by_role("button", name="reader").click()
    page.get_by_role("menuitem", name="reader").click()
    page.get_by_role("menuitemradio", name="seer").click()
    expect(page.get_by_role("button", name="seer")).to_be_visible()
    with page.expect_response("**/plugins/visionq/model"):
        paste(page, sign("Platform 42"))

    send(page, "Where do I go?")

    expect(page.get_by_text("Done.")).to_be_visible()
    assert [image.size for image in model.images] == [(480, 160)]
    assert "Pasted image" not in json.dumps(model.requests)


def test_the_settings_tab_saves_tests_and_speaks_both_languages(page, dsh, model, provider, own_stack):
    provider.replies = [words := "visionq 4827"]
    page.get_by_role("button", name="Settings").click()
    page.get_by_role("button", name="Vision", exact=True).click()
    tab = page.locator(".vq-settings")
    outcome = tab.locator("output")

    def enter(label, value):
        with page.expect_response("**/plugins/visionq/settings"):
            tab.get_by_label(label, exact=True).fill(value)
            page.keyboard.press("Tab")

    tab.get_by_label("Provider").select_option("custom")
    for label, name in (("Base URL", "base_url"), ("Model", "model"), ("Key", "api_key")):
        enter(label, provider.settings[name])
    expect(tab.get_by_label("Key")).to_have_attribute("placeholder", re.compile("^Set"))
    expect(tab.get_by_label("Key")).to_have_value("")
    enter("Temperature", "warm")
    expect(outcome).to_have_class("vq-error")
    enter("Temperature", "0.25")
    tab.get_by_role("button", name="Test").click()
    expect(outcome).to_contain_text("(test-vision) read the test picture correctly")
    expect(tab.locator(".vq-workers")).to_contain_text("model (pid")
    assert own_stack.client().settings().temperature == 0.25
    tab.get_by_role("button", name="Remove").click()
    expect(tab.get_by_label("Key")).to_have_attribute("placeholder", "")

    model.words = words
    tab.get_by_label("Provider").select_option("dsh")
    expect(tab.get_by_label("Model").locator("option")).to_have_text(["Automatic", "loopback/seer"])
    tab.get_by_role("button", name="Test").click()
    expect(outcome).to_contain_text("seer) read the test picture correctly")
    photograph(page, dsh, "settings")

    page.get_by_role("button", name="General").click()
    page.get_by_role("button", name="English").click()
    page.get_by_text("中文").click()
    page.get_by_role("button", name="视觉", exact=True).click()
    expect(tab.get_by_label("服务商")).to_have_value("dsh")
    photograph(page, dsh, "settings-zh")
