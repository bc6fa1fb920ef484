"""Showing and changing the settings file."""

from typing import Any

import tomlkit

from visionq_core.errors import BadSetting
from visionq_core.files import write_privately
from visionq_core.home import Home
from visionq_core.settings import Settings, load_settings, read_config


def visible_settings(home: Home) -> dict[str, Any]:
    settings = load_settings(home)
    hidden = {name: "(set)" if value else "" for name, value in settings.secrets().items()}
    shown = settings.model_dump(mode="json") | hidden
    return {name: shown[name] for name in Settings.model_fields}


def change_setting(home: Home, name: str, value: Any) -> None:
    """Keeps the file's comments and order. A value of None removes the setting."""
    read_config(home.config_file)
    document = tomlkit.parse(home.config_file.read_text(encoding="utf-8-sig") if home.config_file.exists() else "")
    if value is None and name in document:
        del document[name]
    elif value is not None:
        document[name] = getattr(Settings.parse({name: value}, error=BadSetting), name)
    home.folder(".")
    write_privately(home.config_file, tomlkit.dumps(document).encode())
