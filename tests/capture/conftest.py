import pytest

from tests.support.screen import Desktop


@pytest.fixture
def desktop(monkeypatch):
    with Desktop(1200, 800) as desktop:
        monkeypatch.setenv("DISPLAY", desktop.display)
        yield desktop
