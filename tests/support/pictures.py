"""Making and opening pictures."""

from pathlib import Path

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFont


def words(path, text="Hello queue", size=(480, 120)):
    image = Image.new("RGB", size, "white")
    ImageDraw.Draw(image).text((30, 40), text, "black", ImageFont.load_default(32))
    image.save(path)
    return str(path)


def pixels(picture):
    return np.asarray(Image.open(picture.path).convert("RGB"))


def public_images(pattern):
    """Public test images, kept beside the repository and not in it."""
    found = sorted((Path(__file__).parents[3] / "shared" / "images").glob(pattern))
    return [pytest.param(path, id=path.name) for path in found]
