"""Finds programs on PATH, never through the working directory."""

import os
import shutil
from pathlib import Path


def search_path() -> list[str]:
    return [folder for folder in os.environ.get("PATH", "").split(os.pathsep) if Path(folder).is_absolute()]


def find_program(name: str) -> str | None:
    written = Path(name).expanduser()
    # Given a bare name, shutil.which looks in the working directory on Windows.
    places = [written] if written.is_absolute() else [Path(folder, name) for folder in search_path()]
    return next(filter(None, map(shutil.which, places)), None)
