"""Copying pictures out of the store."""

from pathlib import Path

from visionq_core.files import write_atomically


def export(files: list[Path], destination: Path, overwrite: bool) -> list[Path]:
    """To a folder, or to a file name that gets `-1`, `-2`, ... when there are several."""
    if destination.is_dir() or not destination.suffix:
        destination = destination / files[0].name
    destination.parent.mkdir(parents=True, exist_ok=True)
    copies = []
    for number, file in enumerate(files, 1):
        stem = destination.stem if len(files) == 1 else f"{destination.stem}-{number}"
        copies.append(destination.with_name(stem + file.suffix))
        write_atomically(copies[-1], file.read_bytes())
    return copies
