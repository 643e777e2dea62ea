"""Codex's sandbox: a run that it blocks ends at once, and one that our rule lets out of it stays a plain review."""

import os
import re
import socket
import sys
import tempfile
from pathlib import Path

from plan_council.core.errors import UsageError
from plan_council.session.store import sessions_home

ALLOWED_STARTS = (("--file",), ("-f",), ("--prompt",), ("-p",), ("--no-plan",), ("resume",), ("dismiss", "--as-agent"))
"""The first arguments with which `council install codex` lets the command run outside the sandbox."""

_MARKERS = ("CODEX_THREAD_ID", "CODEX_SANDBOX", "CODEX_SANDBOX_NETWORK_DISABLED")
# Each would let the caller run a program, write a file or reach an address of its choosing.
_WAYS_OUT = re.compile(r"(--personas|--output-dir|--evidence|--web)(?==|$)|-s*o")


def rules_folder() -> Path:
    return Path(os.environ.get("CODEX_HOME") or Path.home() / ".codex", "rules").absolute()


def check_sandbox() -> None:
    """Call it before an event loop waits for a thread: the sandbox also blocks the socket that wakes the loop."""
    # These only say that Codex started us. They stay set for a command that runs outside the sandbox.
    if not any(map(os.environ.get, _MARKERS)):
        return
    if not (online := _has_network()) or not _can_write():
        blocked = f"writing {sessions_home()}" if online else "the network"
        raise UsageError(
            f"Codex's sandbox blocks {blocked}, so no council ran: have the user run `council install codex` and "
            "restart Codex, then use the skill's command as written, with no pipe, redirect or variable; "
            "or ask to run this command outside the sandbox."
        )
    arguments = sys.argv[1:]
    let_out = any(tuple(arguments[: len(start)]) == start for start in ALLOWED_STARTS)
    option = next((match[0] for match in map(_WAYS_OUT.match, arguments) if match), None)
    if let_out and option and any(rules_folder().glob("plan-council*.rules")):
        raise UsageError(
            f"{option} needs the user's approval in Codex: put it first in the command, "
            "and ask to run that outside the sandbox."
        )


def _has_network() -> bool:
    """Connects only to a listener of its own."""
    try:
        with socket.create_server(("127.0.0.1", 0)) as listener, socket.create_connection(listener.getsockname(), 2):
            return True
    except OSError:
        return False


def _can_write() -> bool:
    try:
        nearest = next(folder for folder in (sessions_home(), *sessions_home().parents) if folder.exists())
        with tempfile.TemporaryFile(dir=nearest):
            return True
    except OSError:
        return False
