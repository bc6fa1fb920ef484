"""The preview handler."""

import asyncio
import struct

from playwright.async_api import Browser, Error, async_playwright

from visionq_core import environment, guard
from visionq_core.errors import PageError
from visionq_core.jobs.base import Picture
from visionq_core.jobs.preview import Preview, PreviewResult
from visionq_workers.browser.locate import find_browser
from visionq_workers.runtime.context import Context

_browsers: dict[str, Browser] = {}
_launching = asyncio.Lock()

ELEMENTS = """() => [...document.querySelectorAll('body *')]
  .filter(e => e.checkVisibility() && [...e.childNodes].some(n => n.nodeType == 3 && n.data.trim()))
  .map((e, i) => { const r = e.getBoundingClientRect();
    return {id: 'e' + (i + 1), role: e.localName, text: e.innerText ?? '',
      box: [r.left, r.top, r.right, r.bottom].map(Math.round)} })"""


async def preview(spec: Preview, context: Context) -> PreviewResult:
    if not spec.target.startswith("file:"):
        await asyncio.to_thread(guard.check_url, spec.target)
    program = find_browser(context.settings.browser, context.environ.get("PATH"))
    async with _launching:
        if program not in _browsers or not _browsers[program].is_connected():
            playwright = await async_playwright().start()
            _browsers[program] = await playwright.chromium.launch(
                executable_path=program, env={**environment.pick(environment.SYSTEM)}
            )
    page = await _browsers[program].new_page(viewport={"width": spec.width, "height": spec.height})
    try:
        response = await page.goto(spec.target, timeout=0)
        data = await page.screenshot()
        elements = await page.evaluate(ELEMENTS)
    except Error as error:
        raise PageError(f"Cannot preview {spec.target}: {error.message.splitlines()[0]}") from None
    finally:
        await page.context.close()
    width, height = struct.unpack(">II", data[16:24])
    image = Picture(path=context.store.put(data, ".png"), width=width, height=height)
    return PreviewResult(image=image, elements=elements, http_status=response and response.status)


async def close() -> None:
    for browser in _browsers.values():
        await browser.close()
