"""Keeps glibc from handing each freed frame back to the system.

mss allocates a new buffer for every grab. At 4K, faulting its pages in again takes four times as long as the grab.
"""

import ctypes
import platform

M_TRIM_THRESHOLD, M_MMAP_MAX, M_ARENA_MAX = -1, -4, -8

_libc = ctypes.CDLL(None) if platform.libc_ver()[0] == "glibc" else None
if _libc:  # at import, before the worker has threads with arenas of their own
    for option, value in ((M_ARENA_MAX, 1), (M_MMAP_MAX, 0), (M_TRIM_THRESHOLD, 2**30)):
        _libc.mallopt(option, value)


def release() -> None:
    if _libc:
        _libc.malloc_trim(0)
