"""A council of expert personas reviews a plan against its repository. docs/python-api.md is the manual."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from plan_council.api.council import Council
    from plan_council.api.history import dismiss
    from plan_council.core.errors import UsageError
    from plan_council.core.events import Event
    from plan_council.core.results.base import Result
    from plan_council.core.results.forum import ForumResult
    from plan_council.core.results.review import ReviewResult
    from plan_council.core.results.rounds import RoundsResult
    from plan_council.core.results.task import TaskResult
    from plan_council.core.results.verify import VerifyResult
    from plan_council.session.progress import Progress

__all__ = [
    "Council",
    "Event",
    "ForumResult",
    "Progress",
    "Result",
    "ReviewResult",
    "RoundsResult",
    "TaskResult",
    "UsageError",
    "VerifyResult",
    "dismiss",
]

# Imported on first use, so that `council --help` and an idle hook load none of it.
_HOMES = {
    "Council": "api.council",
    "dismiss": "api.history",
    "UsageError": "core.errors",
    "Event": "core.events",
    "Result": "core.results.base",
    "ReviewResult": "core.results.review",
    "RoundsResult": "core.results.rounds",
    "TaskResult": "core.results.task",
    "ForumResult": "core.results.forum",
    "VerifyResult": "core.results.verify",
    "Progress": "session.progress",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
