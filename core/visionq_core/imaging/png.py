"""The one PNG writer, and a quick reader for the simple PNGs that it and Chromium write.

Rows are left unfiltered and deflated by ISA-L. Files are about a third larger than zlib's, in a tenth of the time.
"""

import struct

import numpy as np
from isal import isal_zlib

from visionq_core.jobs.base import Picture
from visionq_core.store import Store

SIGNATURE = b"\x89PNG\r\n\x1a\n"
_RGB8 = bytes([8, 2, 0, 0, 0])
_FILTER_UP = 2


def _chunk(kind: bytes, body: bytes) -> bytes:
    return struct.pack(">I", len(body)) + kind + body + struct.pack(">I", isal_zlib.crc32(body, isal_zlib.crc32(kind)))


def encode(rgb: np.ndarray) -> bytes:
    height, width = rgb.shape[:2]
    rows = np.zeros((height, 1 + width * 3), np.uint8)
    rows[:, 1:] = rgb.reshape(height, -1)
    header = struct.pack(">II", width, height) + _RGB8
    return (
        SIGNATURE + _chunk(b"IHDR", header) + _chunk(b"IDAT", isal_zlib.compress(rows.data, 1)) + _chunk(b"IEND", b"")
    )


def size(data: bytes) -> tuple[int, int]:
    width, height = struct.unpack_from(">II", data, 16)
    return width, height


def save(store: Store, picture: np.ndarray | bytes) -> Picture:
    """Store pixels, or a PNG that is already encoded."""
    data = picture if isinstance(picture, bytes) else encode(picture)
    width, height = size(data)
    return Picture(path=store.put(data, ".png"), width=width, height=height)


def decode_simple(data: bytes, top_rows: int | None = None) -> np.ndarray | None:
    """Several times quicker than Pillow. None unless it is plain 8-bit RGB, with no filter but Up, and undamaged."""
    if not data.startswith(SIGNATURE) or data[24:29] != _RGB8 or data[37:41] != b"IDAT":
        return None
    width, height = size(data)
    view, offset, parts = memoryview(data), 33, []
    while data[offset + 4 : offset + 8] == b"IDAT":
        length = int.from_bytes(data[offset : offset + 4])
        parts.append(view[offset + 8 : offset + 8 + length])
        offset += length + 12
    if data[offset + 4 : offset + 8] != b"IEND":
        return None
    height = min(height, top_rows or height)
    rows = np.empty((height, 1 + width * 3), np.uint8)
    flat, filled, inflater = rows.reshape(-1), 0, isal_zlib.decompressobj()
    pending = b"".join(parts)
    try:
        while filled < flat.size and (piece := inflater.decompress(pending, min(1 << 20, flat.size - filled))):
            flat[filled : filled + len(piece)] = np.frombuffer(piece, np.uint8)
            filled, pending = filled + len(piece), inflater.unconsumed_tail
        inflater.decompress(b"" if top_rows else pending, 1)  # reaches the checksum
    except isal_zlib.error:  # type: ignore[misc]
        return None
    if filled != flat.size or (rows[:, 0] & ~np.uint8(_FILTER_UP)).any():
        return None
    pixels = rows[:, 1:]
    for row in np.flatnonzero(rows[1:, 0]).tolist():
        np.add(pixels[row + 1], pixels[row], out=pixels[row + 1])
    return pixels.reshape(height, width, 3)
