"""Which environment variables go where. Each list says what to keep, so that an unknown key is never passed on."""

import os
from collections.abc import Iterable, Mapping

# What any program needs in order to start, on each of the three systems.
SYSTEM = (
    *("PATH", "HOME", "USER", "LOGNAME", "LANG", "LANGUAGE", "LC_ALL", "LC_CTYPE", "TZ", "TMPDIR", "LD_LIBRARY_PATH"),
    *("XDG_CACHE_HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_DATA_DIRS", "FONTCONFIG_FILE", "FONTCONFIG_PATH"),
    *("SSL_CERT_FILE", "SSL_CERT_DIR", "PLAYWRIGHT_BROWSERS_PATH"),
    *("SYSTEMROOT", "SYSTEMDRIVE", "WINDIR", "COMSPEC", "PATHEXT", "TEMP", "TMP", "USERPROFILE", "USERNAME"),
    *("APPDATA", "LOCALAPPDATA", "PROGRAMDATA", "PROGRAMFILES", "PROGRAMFILES(X86)"),
)
PYTHON = ("PYTHONPATH", "PYTHONHOME", "PYTHONUSERBASE", "OPENBLAS_CORETYPE")
SCREEN = (
    *("DISPLAY", "XAUTHORITY", "WAYLAND_DISPLAY", "XDG_RUNTIME_DIR", "XDG_SESSION_TYPE", "SWAYSOCK"),
    "DBUS_SESSION_BUS_ADDRESS",
)
LAUNCHER = ("TERM_PROGRAM", "__CFBundleIdentifier")
"""macOS grants screen recording to the application that started the workers, and these name it."""
PROXY = tuple(case(f"{name}_proxy") for name in ("http", "https", "all", "no") for case in (str.lower, str.upper))

OF_WORKER = {"browser": ("PATH", *PROXY), "capture": ("PATH", *SCREEN), "model": PROXY}
"""What a job takes from its caller, by the worker that runs it."""


def pick(names: Iterable[str], environ: Mapping[str, str] = os.environ) -> dict[str, str]:
    return {name: value for name in names if (value := environ.get(name))}
