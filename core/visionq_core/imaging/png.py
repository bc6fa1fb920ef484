"""The one PNG writer: unfiltered rows, deflated by ISA-L."""

import struct

import numpy as np
from isal import isal_zlib

from visionq_core.jobs.base import Picture
from visionq_core.store import Store


def _chunk(kind: bytes, body: bytes) -> bytes:
    return struct.pack(">I", len(body)) + kind + body + struct.pack(">I", isal_zlib.crc32(body, isal_zlib.crc32(kind)))


def encode(rgb: np.ndarray) -> bytes:
    height, width = rgb.shape[:2]
    rows = np.zeros((height, 1 + width * 3), np.uint8)
    rows[:, 1:] = rgb.reshape(height, -1)
    header = struct.pack(">IIBBBBB", width, height, 8, 2, 0, 0, 0)
    return (
        b"\x89PNG\r\n\x1a\n"
        + _chunk(b"IHDR", header)
        + _chunk(b"IDAT", isal_zlib.compress(rows.data, 1))
        + _chunk(b"IEND", b"")
    )


def save(store: Store, rgb: np.ndarray) -> Picture:
    return Picture(path=store.put(encode(rgb), ".png"), width=rgb.shape[1], height=rgb.shape[0])
