"""What happens in a run. The journal is a list of these, and every front end reads the same ones."""

import time
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, Literal

Kind = Literal["opened", "resumed", "recorded", "asked", "called", "answered", "failed", "warned", "finished"]


@dataclass(frozen=True)
class Event:
    kind: Kind
    key: str = ""
    """Readable, such as "debate/2/critic"."""
    digest: str = ""
    """Of what was asked. A record is replayed only for the same key and digest."""
    stage: str = ""
    seat: str = ""
    data: dict[str, Any] = field(default_factory=dict)
    at: float = field(default_factory=time.time)


Listener = Callable[[Event], None]
