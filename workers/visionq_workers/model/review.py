"""The follow-up handler: answer a question about a job's pictures, and read what their text did."""

import asyncio
from collections import Counter
from itertools import pairwise

from visionq_core.imaging import decode
from visionq_core.jobs.review import Review, ReviewResult, TextChange
from visionq_core.jobs.sequence import Sequence
from visionq_workers.model import ocr
from visionq_workers.runtime.context import Context


async def review(spec: Review, context: Context) -> ReviewResult:
    parent = context.parent
    assert isinstance(parent, Sequence)
    read = {}
    for number in parent.key_frames:
        pixels = await asyncio.to_thread(decode.pixels, parent.picture(number).path.read_bytes())
        read[number] = [line.text for line in await ocr.read(pixels)]
    changes = [
        TextChange(
            frame=b,
            appeared=list(Counter(read[b]) - Counter(read[a])),
            vanished=list(Counter(read[a]) - Counter(read[b])),
        )
        for a, b in pairwise(read)
    ]
    return ReviewResult(
        text="\n".join(read[1]), text_changes=[each for each in changes if each.appeared or each.vanished]
    )
