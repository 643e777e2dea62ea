"""One run of a protocol. Every model call and every other outside effect goes through here, into the journal."""

from collections.abc import Awaitable, Callable
from dataclasses import replace
from typing import Any, TypeVar

from pydantic import TypeAdapter
from pydantic_core import to_jsonable_python

from plan_council.config.templates import Templates
from plan_council.core.errors import EmptyReplyError, MemberError
from plan_council.core.events import Event, Kind
from plan_council.core.lookups import Lookup, Reading
from plan_council.core.replies.base import R
from plan_council.core.request import Request
from plan_council.core.results.base import Attendance
from plan_council.core.seats import Provider, Seat
from plan_council.core.text import clip, one_line
from plan_council.evidence.redaction import Redactor
from plan_council.run.calls import Caller
from plan_council.run.conversation import Conversation
from plan_council.run.limits import Budget, StoppedError, run_seconds
from plan_council.run.sources import Sources
from plan_council.run.task import Failure, Task
from plan_council.session.journal import Journal, digest
from plan_council.session.progress import Progress

T = TypeVar("T")


class Run:
    def __init__(
        self,
        session: str,
        request: Request,
        journal: Journal,
        sources: Sources,
        redactor: Redactor,
        budget: Budget | None = None,
    ) -> None:
        """`budget` is for runs that share one."""
        self.session = session
        self.request = request
        self.options = request.options
        self.journal = journal
        self.sources = sources
        self.redactor = redactor
        self.templates = Templates(request.templates)
        budget = budget or Budget(self.options.max_cost)
        self.caller = Caller(journal, redactor, self.warn, seconds=run_seconds(request), budget=budget)
        self.failures: dict[str, Failure] = {}
        """By name. A seat that has failed is not asked again, so a hung one is waited for once."""
        # A seat heard late comes last, so that the others' findings keep their ids.
        late = [name for event in journal.events if event.kind == "resumed" for name in event.data["late"]]
        self.seats = sorted(request.roster.seats, key=lambda seat: late.count(seat.name))

    @property
    def heard(self) -> list[Seat]:
        return [seat for seat in self.seats if seat.name not in self.failures]

    @property
    def halted(self) -> bool:
        """Time or budget has run out, or every seat has failed."""
        return bool(self.caller.stopped) or not self.heard

    def officer(self, office: str) -> Seat:
        """An officer whose provider has failed every member on it borrows that of the first member heard."""
        officer = self.request.roster.officers[office]
        fellows = [seat for seat in self.seats if seat.provider == officer.provider]
        if fellows and self.heard and all(seat.name in self.failures for seat in fellows):
            return replace(officer, provider=self.heard[0].provider)
        return officer

    async def ask(self, task: Task[R]) -> R | Failure:
        if task.seat.name in self.failures:
            return self.failures[task.seat.name]
        conversation = Conversation(self, task)
        asked = Event("asked", task.key, digest(conversation.messages), task.stage, task.seat.name)
        outcome = (
            self.journal.find("answered", asked.key, asked.digest)
            or self.journal.find("failed", asked.key, asked.digest)
            or await self._converse(conversation, task.seat.provider, asked)
        )
        if outcome.kind == "answered":
            return task.prompt.reply.model_validate(outcome.data["reply"])
        return self.failures.setdefault(task.seat.name, Failure(outcome.data["cause"], outcome.data["empty"]))

    async def record(self, key: str, shape: type[T], effect: Callable[[], Awaitable[T]]) -> T:
        """Performs an effect once for the whole session: after a resume, the recorded value returns."""
        if earlier := self.journal.find("recorded", key):
            return TypeAdapter(shape).validate_python(earlier.data["value"])
        value = await effect()
        self.journal.append(Event("recorded", key, data={"value": to_jsonable_python(value)}))
        return value

    async def look_up(self, task: Task[Any], number: int, lookups: list[Lookup]) -> list[tuple[Lookup, str]]:
        key, asked = f"{task.key}#{number}/lookups", digest(lookups)
        if not (event := self.journal.find("recorded", key, asked)):
            served = to_jsonable_python(list(zip(lookups, await self.sources.serve(lookups), strict=True)))
            event = self.journal.append(Event("recorded", key, asked, task.stage, task.seat.name, {"value": served}))
        return [(Lookup(**lookup), text) for lookup, text in event.data["value"]]

    def readings(self) -> list[Reading]:
        batches = (
            event.data["value"]
            for event in self.journal.events
            if event.key.endswith("/lookups") and event.kind == "recorded"
        )
        return list(dict.fromkeys(Reading(Lookup(**each), digest(text)) for batch in batches for each, text in batch))

    def warn(self, text: str) -> None:
        if not self.journal.find("warned", text):
            self.journal.append(Event("warned", text))

    def attendance(self) -> list[Attendance]:
        causes = {name: failure.cause for name, failure in self.failures.items()}
        return [
            Attendance(
                name=seat.name,
                model=seat.provider.label,
                status="dropped" if seat.name in causes else "heard",
                error=causes.get(seat.name),
            )
            for seat in self.request.roster.seats
        ]

    def common_fields(self) -> dict[str, Any]:
        """The fields that every protocol's Result shares."""
        progress = Progress.of(self.journal.events)
        if self.redactor.found:
            progress.warnings.append(f"Secrets were masked before sending: {', '.join(sorted(self.redactor.found))}.")
        seated = {seat.name for seat in self.seats}
        absent = [f"{name} was not heard: {each.cause}" for name, each in self.failures.items() if name not in seated]
        return {
            "session": self.session,
            "protocol": self.request.protocol,
            "title": self.request.title,
            "members": self.attendance(),
            "repository": self.request.repository,
            "trial": self.request.trial,
            "stopped": self.caller.stopped,
            "warnings": [*progress.warnings, *([] if self.caller.stopped else absent)],
            "usage": progress.usage,
            "seconds": round(progress.seconds, 2),
            "transcript": progress.remarks(),
        }

    async def _converse(self, conversation: Conversation[Any], provider: Provider, asked: Event) -> Event:
        def outcome(kind: Kind, **data: Any) -> Event:
            return self.journal.append(Event(kind, asked.key, asked.digest, asked.stage, asked.seat, data))

        try:
            self.caller.check()
            await self.caller.prepare(provider)
            self.journal.append(asked)
            reply = await conversation.reply()
        except StoppedError as error:
            return outcome("failed", cause=f"the run stopped: {error}", empty=False, unusable=[])
        except MemberError as error:
            cause = clip(one_line(self.redactor.mask_uncounted(str(error))), 600)
            empty = isinstance(error, EmptyReplyError)
            return outcome("failed", cause=cause, empty=empty, unusable=conversation.unusable)
        lines = [line for line in reply.remarks() if line]
        return outcome("answered", reply=reply.model_dump(mode="json"), lines=lines)
