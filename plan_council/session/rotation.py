"""A count of evaluations, so that each starts its rebuttals with another member."""

from contextlib import suppress

from plan_council.config.paths import data_home
from plan_council.config.private_files import write_private


def take_turn() -> int:
    file, turn = data_home() / "rotation", 0
    with suppress(OSError, ValueError):
        turn = int(file.read_bytes())
    with suppress(OSError):  # The same member goes first again, which is no reason to stop a run.
        write_private(file, str(turn + 1).encode())
    return turn
