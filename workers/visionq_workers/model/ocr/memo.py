"""Remembering what was made of some pixels."""

import hashlib
import threading
from collections import OrderedDict
from collections.abc import Callable
from typing import Generic, TypeVar

import numpy as np

T = TypeVar("T")


class Memo(Generic[T]):
    """A function of pixels that keeps its latest answers, by exact content. The pixels themselves are not kept."""

    def __init__(self, compute: Callable[[np.ndarray], T], most: int) -> None:
        self._compute = compute
        self._most = most
        self._answers: OrderedDict[object, T] = OrderedDict()
        self._lock = threading.Lock()

    def __call__(self, pixels: np.ndarray) -> T:
        key = pixels.shape, hashlib.sha256(np.ascontiguousarray(pixels).data).digest()
        with self._lock:
            if key in self._answers:
                self._answers.move_to_end(key)
                return self._answers[key]
        answer = self._compute(pixels)
        with self._lock:
            self._answers[key] = answer
            if len(self._answers) > self._most:
                self._answers.popitem(last=False)
        return answer
