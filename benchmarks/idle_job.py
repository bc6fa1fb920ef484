"""A job that does nothing, in a module with the imports that real jobs need."""

import httpx  # noqa: F401
import PIL.Image  # noqa: F401
import playwright.async_api  # noqa: F401
import pydantic  # noqa: F401


def nothing():
    return {}
