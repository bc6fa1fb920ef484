"""From an image file's bytes to upright 8-bit RGB pixels."""

import io
from typing import NamedTuple

import numpy as np
from PIL import Image, ImageOps

from visionq_core.errors import BadImage, OverLimit
from visionq_core.imaging import png
from visionq_core.settings import Settings

FORMATS = ("PNG", "JPEG", "WEBP", "GIF", "AVIF", "BMP", "ICO", "TIFF", "TGA")


class Header(NamedTuple):
    suffix: str


def inspect(data: bytes, settings: Settings, name: str) -> Header:
    try:
        image = Image.open(io.BytesIO(data), formats=FORMATS)
    except OSError:
        raise BadImage(f"{name} is not an image.") from None
    if image.width * image.height > settings.max_image_megapixels * 1e6:
        raise OverLimit(f"{name} is over {settings.max_image_megapixels:g} megapixels.")
    return Header(f".{str(image.format).lower()}")


def pixels(data: bytes, top_rows: int | None = None) -> np.ndarray:
    if (simple := png.decode_simple(data, top_rows)) is not None:
        return simple
    return np.asarray(ImageOps.exif_transpose(Image.open(io.BytesIO(data), formats=FORMATS)).convert("RGB"))
