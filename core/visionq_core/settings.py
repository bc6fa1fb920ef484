"""Settings: arguments first, then `VISIONQ_*` variables, then `config.toml` in the home folder."""

import os
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any

from pydantic import BeforeValidator, Field

from visionq_core.errors import BadSetting
from visionq_core.home import Home
from visionq_core.model import Form

MIB = 1024 * 1024


def _split_paths(value: Any) -> Any:
    return [part for part in value.split(os.pathsep) if part] if isinstance(value, str) else value


def secret(description: str) -> Any:
    """A setting that may hold a key. It never enters Redis, a log or a result."""
    return Field("", description=description, exclude=True, repr=False)


class Settings(Form):
    redis_url: str = secret("An existing Redis or Valkey server. Empty: run a private one.")
    autostart: bool = Field(True, description="Job commands start this machine's missing workers.")
    warm_up: bool = Field(True, description="`visionq mcp` starts the workers and a browser before the first call.")
    idle_minutes: float = Field(30, gt=0, description="What started by itself exits after this long without a job.")
    folders: Annotated[list[str], BeforeValidator(_split_paths)] = Field(
        [], description="Folders that tools may read besides the workspace. In a variable, separated like PATH."
    )

    browser: str = Field("", description="Path of Chrome, Edge or Chromium. Empty: find one.")
    browser_sandbox: bool = Field(True, description="Run the browser in its sandbox. It is always off for root.")
    lib_name: str = Field("", description="The npm package of a component library, registered in every demo.")
    port: int = Field(4173, ge=1, le=65535, description="The dev server's port, or the next free one.")
    preview_dir: str = Field("", description="The `.preview` folder. Empty: the one in the workspace.")
    unload_minutes: float = Field(10, gt=0, description="Idle time before a browser, a dev server or OCR is unloaded.")
    max_browser_mib: float = Field(1500, gt=0, description="A browser that has grown past this is replaced.")
    preview_timeout_s: float = Field(60, gt=0, description="Deadline of a preview.")

    base_url: str = secret("An OpenAI-compatible endpoint. Empty: read text by local OCR.")
    api_key: str = secret("The key for `base_url`.")
    model: str = Field("", description="The model to ask at `base_url`.")
    timeout_s: float = Field(180, gt=0, description="Deadline of a job that reads an image.")

    max_image_mib: float = Field(50, gt=0, description="Largest image file to read.")
    max_image_megapixels: float = Field(100, gt=0, description="Largest image to decode.")
    max_viewport_px: int = Field(8192, gt=0, description="Longest side of a viewport.")
    max_page_height_px: int = Field(32768, gt=0, description="A full-page shot is cut at this height.")
    max_frames: int = Field(3600, gt=0, description="Most frames in a capture.")
    max_capture_minutes: float = Field(30, gt=0, description="Largest `timeout_ms` of a capture.")
    max_capture_delay_s: float = Field(20, gt=0, description="A capture that waited longer fails.")
    max_waiting_jobs: int = Field(10_000, gt=0, description="Most jobs waiting in one queue.")
    keep_hours: float = Field(24, ge=1, description="How long results and images are kept.")
    max_store_gib: float = Field(5, gt=0, description="Past this size, the oldest jobs expire early.")

    def secrets(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name, field in type(self).model_fields.items() if field.exclude}


def load_settings(home: Home, environ: Mapping[str, str] = os.environ, **overrides: Any) -> Settings:
    values = read_config(home.config_file)
    names = {name: f"{name} in {home.config_file}" for name in values}
    for name in Settings.model_fields:
        variable = f"VISIONQ_{name.upper()}"
        # An empty variable counts as unset, except that an empty URL asks for the private server.
        if (value := environ.get(variable, "").strip()) or (name == "redis_url" and variable in environ):
            values[name], names[name] = value, variable
    return Settings.parse(values | overrides, names | {name: name for name in overrides}, BadSetting)


def read_config(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except FileNotFoundError:
        return {}
    except UnicodeDecodeError:
        raise BadSetting(f"{path} is not UTF-8. Save it again as UTF-8.") from None
    except tomllib.TOMLDecodeError as error:
        raise BadSetting(
            f"{path} is not valid TOML: {error}. Text needs quotes, and a Windows path needs single quotes."
        ) from None
