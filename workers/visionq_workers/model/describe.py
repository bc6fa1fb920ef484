"""The describe handler."""

import base64
from pathlib import Path

import httpx

from visionq_core.errors import ProviderError
from visionq_core.imaging import decode, png
from visionq_core.jobs.describe import Describe, DescribeResult
from visionq_workers.model import ocr
from visionq_workers.runtime.context import Context

_http = httpx.AsyncClient(trust_env=False, timeout=None)


async def describe(spec: Describe, context: Context) -> DescribeResult:
    pixels = decode.pixels(Path(spec.image).read_bytes())
    settings = context.settings
    if not settings.base_url:
        text = "\n".join(line.text for line in await ocr.read(pixels))
        return DescribeResult(
            text=text, provider="ocr", model="PP-OCRv6", notes=["No provider is set, so only text was read."]
        )
    url = f"data:image/png;base64,{base64.b64encode(png.encode(pixels)).decode()}"
    content = [
        {"type": "image_url", "image_url": {"url": url}},
        {"type": "text", "text": spec.prompt or "Describe the image."},
    ]
    try:
        response = await _http.post(
            f"{settings.base_url.rstrip('/')}/chat/completions",
            json={"model": settings.model, "messages": [{"role": "user", "content": content}]},
            headers={"authorization": f"Bearer {settings.api_key}"} if settings.api_key else {},
        )
        choice = response.raise_for_status().json()["choices"][0]
    except (httpx.HTTPError, ValueError, LookupError) as error:
        raise ProviderError(
            f"The provider gave no answer ({type(error).__name__}). Check base_url and api_key."
        ) from None
    return DescribeResult(
        text=choice["message"]["content"],
        provider="custom",
        model=settings.model,
        truncated=choice.get("finish_reason") == "length",
    )
