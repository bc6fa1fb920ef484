"""The annotate handler."""

from pathlib import Path

from visionq_core.imaging import decode
from visionq_core.jobs.annotate import Annotate, AnnotateResult, Element
from visionq_workers.model import ocr
from visionq_workers.runtime.context import Context


async def annotate(spec: Annotate, context: Context) -> AnnotateResult:
    pixels = decode.pixels(Path(spec.image).read_bytes())
    height, width = pixels.shape[:2]
    elements = [
        Element(
            id=f"v{number}",
            text=line.text,
            box=line.box,
            box_1000=line.box.in_thousandths(width, height),
            source="ocr",
            confidence=line.confidence,
        )
        for number, line in enumerate(await ocr.read(pixels), 1)
    ]
    return AnnotateResult(
        elements=elements,
        context="\n".join(f"- {each.id} | box: {each.box_1000} | ref: {each.text}" for each in elements),
    )
