"""Finds programs on PATH, never through the working directory."""

import os
import re
import sys
from pathlib import Path

from plan_council.core.errors import MemberError

_SHIM_TARGET = re.compile(r'"%~?dp0%?\\([^"]+)"\s+%\*')


def search_path(path: str) -> list[str]:
    return [folder for folder in path.split(os.pathsep) if Path(folder).is_absolute()]


def find_program(name: str) -> str | None:
    """Not shutil.which, which follows relative entries and on Windows tries the working directory first."""
    written = Path(os.path.expanduser(name))  # noqa: PTH111 (Path.expanduser raises on an unknown user)
    if written.is_absolute():
        places = [written]
    else:
        folders = search_path(os.environ.get("PATH", "")) if written.name == name else []
        places = [Path(folder, name) for folder in folders]
    endings = [".exe", ".cmd", ".bat"] if sys.platform == "win32" and not written.suffix else [""]
    candidates = (f"{place}{ending}" for place in places for ending in endings)
    return next((path for path in candidates if os.access(path, os.X_OK) and Path(path).is_file()), None)


def command_line(program: str, arguments: list[str]) -> list[str]:
    """Steps around npm's .cmd launchers, because cmd.exe would read parts of the arguments as commands."""
    path = Path(program)
    if path.suffix.lower() not in (".cmd", ".bat"):
        return [program, *arguments]
    if match := _SHIM_TARGET.search(path.read_text(encoding="utf-8", errors="replace")):
        target = path.parent.joinpath(*match[1].split("\\"))
        if target.suffix == ".exe":
            return [str(target), *arguments]
        if target.suffix in (".js", ".cjs", ".mjs") and (node := find_program("node")):
            return [node, str(target), *arguments]
    if any(re.search(r'["&|<>^%\n]', argument) for argument in arguments):
        raise MemberError(f"{path.name} is a batch file, which cannot take these arguments (put its .exe on PATH)")
    return [program, *arguments]
