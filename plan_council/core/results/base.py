"""What every protocol's result holds."""

from typing import ClassVar, Literal

from pydantic import BaseModel, ConfigDict, PrivateAttr

RESULT_FORMAT = 1


class Record(BaseModel):
    """Data that is stored in a session or returned to the user."""

    model_config = ConfigDict(defer_build=True)


class Citation(Record):
    path: str
    line: int | None
    quote: str
    verified: bool


class Attendance(Record):
    name: str
    model: str
    status: Literal["heard", "dropped"]
    error: str | None = None


class Usage(Record):
    calls: int = 0
    input_tokens: int = 0
    cached_tokens: int = 0
    output_tokens: int = 0
    cost_usd: float | None = None
    """None when a metered call has no known price, or when every call ran on a subscription."""
    subscription_calls: int = 0


class Remark(Record):
    stage: str
    speaker: str
    lines: list[str]


class Result(Record):
    format: int = RESULT_FORMAT
    session: str
    protocol: str
    title: str
    summary: str = ""
    members: list[Attendance]
    repository: str | None
    trial: bool
    stopped: str | None
    """Why the run ended early. `resume` finishes it."""
    warnings: list[str]
    usage: Usage
    seconds: float
    report: str | None = None
    """The full report's path."""
    transcript: list[Remark] | None = None

    transcript_is_result: ClassVar[bool] = False
    """The conversation is part of what the protocol delivers, with or without --transcript."""
    _text: str = PrivateAttr("")

    @property
    def outcome(self) -> str:
        """A word or two for lists of sessions."""
        raise NotImplementedError

    @property
    def unfinished(self) -> bool:
        return self.stopped is not None or all(member.status == "dropped" for member in self.members)

    @property
    def failed(self) -> bool:
        """Members failed, or time or budget ran out, before there was an outcome to rely on."""
        return self.unfinished

    def text(self) -> str:
        """The full report, as Markdown."""
        return self._text
