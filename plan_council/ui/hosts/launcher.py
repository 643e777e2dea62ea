"""This program as a command that a host can run from any folder, whatever its PATH."""

import shlex
import subprocess
import sys
import sysconfig
from pathlib import Path

from plan_council.config.paths import checkout

CONFINED = "--confined"


def launcher() -> list[str]:
    """sys.executable is not resolved: its link is what selects the virtual environment."""
    if root := checkout():
        words = [sys.executable, str(root / "main.py")]
    elif (script := Path(sysconfig.get_path("scripts"), "council" + (sysconfig.get_config_var("EXE") or ""))).is_file():
        words = [str(script)]
    else:
        words = [sys.executable, "-P", "-m", "plan_council"]  # -P: no module of the repository's is imported
    # Every shell on Windows takes forward slashes, while Git Bash drops backslashes.
    return [word.replace("\\", "/") for word in words] if sys.platform == "win32" else words


def command_text(*, confined: bool = False) -> str:
    """For an agent or a person to type."""
    words = [*launcher(), CONFINED] if confined else launcher()
    return subprocess.list2cmdline(words) if sys.platform == "win32" else shlex.join(words)
