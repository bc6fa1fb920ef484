"""Local OCR."""

import asyncio
import os
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from visionq_core.geometry import Box

_thread = ThreadPoolExecutor(1, "ocr")


class Line(NamedTuple):
    text: str
    box: Box
    confidence: float


@cache
def _engine() -> Any:
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    from rapidocr import RapidOCR

    return RapidOCR(
        params={"Global.use_cls": False, "Global.log_level": "error", "Det.limit_side_len": 32, "Rec.rec_batch_num": 1}
    )


async def read(rgb: np.ndarray) -> list[Line]:
    found = await asyncio.get_running_loop().run_in_executor(_thread, lambda: _engine()(rgb[..., ::-1]))
    if found.boxes is None:
        return []
    return [
        Line(text, Box.rounded(*box.min(0), *box.max(0)), score)
        for box, text, score in zip(found.boxes, found.txts, found.scores, strict=True)
    ]
