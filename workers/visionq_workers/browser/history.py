"""What changed since the last preview of the same view."""

import asyncio
import hashlib
from collections import Counter
from pathlib import Path

from visionq_core.files import write_privately
from visionq_core.imaging import changes, decode
from visionq_core.jobs.preview import Change, Preview, Shot
from visionq_core.model import Model
from visionq_workers.runtime.context import Context

MAX_TEXTS = 12
VIEW = {"target", "height", "scale", "selector", "full_page", "dark", "steps", "storage_state"}
"""With the width, the fields that make two previews comparable."""


class Last(Model):
    job: str
    image: Path
    texts: list[str]


async def compare_with_last(spec: Preview, shot: Shot, context: Context) -> Change | None:
    assert shot.image
    view = f"{context.caller.workspace}{shot.width}{spec.model_dump_json(include=VIEW)}"
    file = context.store.folder / f"{hashlib.sha256(view.encode()).hexdigest()[:32]}.last"  # expires with its picture
    now = Last(job=context.job_id, image=shot.image.path, texts=[each.text for each in shot.elements if each.text])
    try:
        last = Last.model_validate_json(file.read_bytes())
        before = b"" if last.image == now.image else last.image.read_bytes()
    except (FileNotFoundError, ValueError):
        return None
    finally:
        write_privately(file, now.model_dump_json().encode())
    if not before:
        return Change(since=last.job)
    old, new = await asyncio.gather(asyncio.to_thread(decode.pixels, before), asyncio.to_thread(decode.pixels, now.image.read_bytes()))
    difference = await asyncio.to_thread(changes.compare, old, new)
    return Change(
        since=last.job,
        share=difference.share,
        boxes=difference.boxes,
        size_before=None if old.shape == new.shape else (old.shape[1], old.shape[0]),
        appeared=list(Counter(now.texts) - Counter(last.texts))[:MAX_TEXTS],
        vanished=list(Counter(last.texts) - Counter(now.texts))[:MAX_TEXTS],
    )
