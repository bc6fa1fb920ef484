"""Finding Chrome, Edge or Chromium on Linux, macOS and Windows."""

import os
import shutil
import sys
from collections.abc import Iterator, Mapping
from pathlib import Path

from visionq_core.errors import MissingTool

# A headless shell starts and paints faster than a full browser, so it comes first.
COMMANDS = (
    *("chromium-headless-shell", "chrome-headless-shell"),
    *("google-chrome-stable", "google-chrome", "chromium", "chromium-browser", "microsoft-edge", "msedge", "chrome"),
)
MAC_APPS = ("Google Chrome", "Chromium", "Microsoft Edge")
WINDOWS_PROGRAMS = (
    "Google/Chrome/Application/chrome.exe",
    "Chromium/Application/chrome.exe",
    "Microsoft/Edge/Application/msedge.exe",
)


def find_browser(
    chosen: str, path: str | None, environ: Mapping[str, str] = os.environ, platform: str = sys.platform
) -> str:
    if chosen:
        if found := shutil.which(str(Path(chosen).expanduser()), path=path):
            return found
        raise MissingTool(f"The `browser` setting names {chosen}, which is not a program. Correct or remove it.")
    candidates = (*_playwright_shells(environ, platform), *COMMANDS, *_installed(environ, platform))
    if found := next(filter(None, (shutil.which(str(each), path=path) for each in candidates)), None):
        return found
    raise MissingTool(
        f"No Chrome, Edge or Chromium was found. Install one, or run: {sys.executable} -m playwright install "
        "--only-shell chromium (or name yours in the `browser` setting)."
    )


def _playwright_shells(environ: Mapping[str, str], platform: str) -> list[Path]:
    home = Path(environ.get("HOME") or environ.get("USERPROFILE", ""))
    cache = {
        "darwin": home / "Library/Caches",
        "win32": Path(environ.get("LOCALAPPDATA", "")),
    }.get(platform, Path(environ.get("XDG_CACHE_HOME") or home / ".cache"))
    browsers = Path(environ.get("PLAYWRIGHT_BROWSERS_PATH") or cache / "ms-playwright")
    shells = browsers.glob("chromium_headless_shell-*/*/*headless?shell*")
    return sorted((shell for shell in shells if shell.suffix in ("", ".exe")), reverse=True)


def _installed(environ: Mapping[str, str], platform: str) -> Iterator[Path]:
    if platform == "darwin":
        for folder in (Path("/Applications"), Path(environ.get("HOME", "")) / "Applications"):
            yield from (folder / f"{app}.app/Contents/MacOS/{app}" for app in MAC_APPS)
    elif platform == "win32":
        roots = [environ[name] for name in ("PROGRAMFILES", "PROGRAMFILES(X86)", "LOCALAPPDATA") if name in environ]
        yield from (Path(root) / program for program in WINDOWS_PROGRAMS for root in roots)
    else:
        yield from map(Path, ("/opt/google/chrome/chrome", "/opt/microsoft/msedge/msedge", "/snap/bin/chromium"))
