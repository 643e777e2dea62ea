"""Pausing the hook, for every host at once."""

import os
from pathlib import Path

from plan_council.config.paths import data_home

VARIABLE = "COUNCIL_HOOK"


def hook_home() -> Path:
    return data_home() / "hook"


def set_paused(paused: bool) -> None:
    from plan_council.config.private_files import private_folder

    flag = private_folder(hook_home()) / "paused"
    if paused:
        flag.touch()
    else:
        flag.unlink(missing_ok=True)


def why_paused() -> str | None:
    if os.environ.get(VARIABLE, "").lower() in ("off", "0", "false"):
        return f"The hook is paused by {VARIABLE}: unset it to have plans reviewed."
    if (hook_home() / "paused").exists():
        return "The hook is paused: `council hook resume` turns it on."
    return None
