"""Pillow reads only a few of the channel layouts that a 32-bit BMP may declare."""

import struct

import numpy as np

_BITFIELDS_32 = struct.pack("<HI", 32, 3)
_USUAL = (0xFF0000, 0xFF00, 0xFF)


def has_unusual_masks(data: bytes) -> bool:
    declared = data[:2] == b"BM" and data[28:34] == _BITFIELDS_32 and len(data) > 70
    return declared and struct.unpack_from("<3I", data, 54) != _USUAL


def with_usual_masks(data: bytes) -> bytes:
    """The same picture, with its channels moved to where they usually are."""
    start, header_size = struct.unpack_from("<2I", data, 10)
    has_alpha = header_size >= 56 and data[66:70] != bytes(4)
    values = np.frombuffer(data, "<u4", (len(data) - start) // 4, start)
    moved = np.zeros(len(values), "<u4")
    for mask, shift in zip(struct.unpack_from("<4I", data, 54)[: 3 + has_alpha], (16, 8, 0, 24), strict=False):
        moved |= np.round((values & np.uint32(mask)) * (255 / (mask or 1))).astype("<u4") << np.uint32(shift)
    masks = struct.pack("<4I", *_USUAL, 0xFF000000)[: 12 + 4 * has_alpha]
    return data[:54] + masks + data[54 + len(masks) : start] + moved.tobytes()
