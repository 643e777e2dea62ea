"""From a task to a checked reply: render, call, serve look-ups, validate, repair once, check the quotes."""

from contextlib import suppress
from dataclasses import replace
from typing import TYPE_CHECKING, Any, Generic

from plan_council.core.calls import Call, Message
from plan_council.core.errors import MemberError
from plan_council.core.events import Event
from plan_council.core.lookups import Lookup
from plan_council.core.replies.base import Prose, R, Reply, Requotes
from plan_council.core.replies.schema import schema_name, strict_schema
from plan_council.core.text import clip, one_line
from plan_council.rules.parsing import MalformedReplyError, read_reply
from plan_council.run.limits import call_seconds, reply_tokens
from plan_council.run.sources import LOOKUPS_IN_A_BATCH
from plan_council.run.task import Task
from plan_council.session.journal import digest

if TYPE_CHECKING:
    from plan_council.run.run import Run


class Conversation(Generic[R]):
    def __init__(self, run: "Run", task: Task[R]) -> None:
        self._run = run
        self._task = task
        self._trial = task.seat.provider.trial
        self._batches = task.lookups if run.sources.tools and not self._trial else 0
        self._looked_up: list[str] = []
        self._calls = 0
        self.unusable: list[tuple[str, str]] = []
        """The calls since the last good reply. A retry makes them again, and replays those before."""
        material = self._render("shared/material", material=task.material) if task.material else ""
        instructions = self._render(task.prompt.template, **task.prompt.facts)
        offer = self._render("shared/lookups", tools=run.sources.tools) if self._batches else ""
        self.messages = [
            Message("system", self._render("shared/persona", seat=task.seat)),
            Message("user", "\n\n".join(part for part in (material, instructions, offer) if part)),
        ]

    async def reply(self) -> R:
        model = self._task.prompt.reply
        if issubclass(model, Prose):
            return model(text=await self._say(None))
        reply = await self._valid_reply()
        if excuse := reply.excuse():
            raise MemberError(clip(one_line(excuse), 300))
        self._check_quotes(reply)
        if not self._trial and not self._task.once:
            await self._repair_quotes(reply)
        return reply

    async def _valid_reply(self) -> R:
        repaired, pencilled = self._task.once, False
        while True:
            text = await self._say(self._task.prompt.reply)
            try:
                reply, lookups = read_reply(text, self._task.prompt.reply)
                if lookups and self._batches:
                    pencilled |= _raises_something(reply)
                    await self._look_up([request.lookup() for request in lookups])
                    continue
                # A member still asking to see more, with nothing to show, has not said that all is well.
                if reply is None or (lookups and not reply.quotes()):
                    raise MalformedReplyError("it asks for look-ups, and none are left")
                if pencilled and not repaired and not _raises_something(reply):
                    raise MalformedReplyError("it lacks what you wrote beside your look-ups, which was not recorded")
                return reply
            except MalformedReplyError as error:
                if repaired:
                    raise MemberError(
                        f'no usable JSON reply ({error}); it said "{clip(one_line(text), 120)}"'
                    ) from None
                repaired = True
                self._tell("shared/repair", problem=str(error))

    async def _look_up(self, asked: list[Lookup]) -> None:
        lookups = list(dict.fromkeys(asked))[:LOOKUPS_IN_A_BATCH]
        self.unusable = []
        self._batches -= 1
        served = await self._run.look_up(self._task, self._calls, lookups)
        self._looked_up += [text for _, text in served]
        self._tell("shared/lookup_results", served=served, skipped=len(set(asked)) - len(lookups), left=self._batches)

    async def _repair_quotes(self, reply: Reply) -> None:
        """Asks for the quotes alone, so that the repair can neither lose nor reword what they support."""
        broken = [quote for quote in reply.quotes() if quote.needs_repair()]
        if not broken:
            return
        self._batches = 0
        self._tell("shared/requote", broken=[quote.model_dump() for quote in broken])
        with suppress(MemberError, MalformedReplyError):
            again, _ = read_reply(await self._say(Requotes), Requotes)
            for requote in again.quotes_again if again else []:
                if 1 <= requote.number <= len(broken) and requote.quote:
                    broken[requote.number - 1].line, broken[requote.number - 1].quote = requote.line, requote.quote
        self._check_quotes(reply)

    def _check_quotes(self, reply: Reply) -> None:
        shown = {"lookups": "\n".join(self._looked_up), **self._task.quotable}
        if material := self._task.material:
            brief = self._render("shared/brief", brief=material.brief) if material.brief else ""
            shown |= {"request": material.prompt, "plan": material.plan or "", "brief": brief}
        self._run.sources.check(reply.quotes(), shown, self._run.request.plan_path)

    async def _say(self, model: type[Reply] | None) -> str:
        task, seat = self._task, self._task.seat
        choices = {
            "tools": self._run.sources.tools if self._batches else [],
            "ability": [] if self._trial else ["reviewed", "unable"],  # A trial model picks at random.
            **task.prompt.choices,
        }
        call = Call(
            messages=list(self.messages),
            name=schema_name(model or Prose),
            schema=strict_schema(model, choices, tiny=self._trial) if model else None,
            max_tokens=reply_tokens(seat) * (2 if task.once and not seat.provider.max_tokens else 1),
            timeout=task.timeout or call_seconds(seat, self._run.request.options),
            temperature=seat.temperature,
            reasoning=seat.reasoning,
            once=task.once,
        )
        for room in (1,) if task.once else (1, 2):
            self._calls += 1
            record = Event("called", f"{task.key}#{self._calls}", digest(self.messages), task.stage, seat.name)
            self.unusable.append((record.key, record.digest))
            completion = await self._run.caller.complete(
                seat.provider, replace(call, max_tokens=call.max_tokens * room), record
            )
            if not completion.cut_off:
                self.messages.append(Message("assistant", completion.text))
                return completion.text
        raise MemberError(
            f"the reply was cut off at {call.max_tokens * room:,} tokens (raise the provider's max_tokens)"
        )

    def _tell(self, template: str, **facts: Any) -> None:
        self.messages.append(Message("user", self._render(template, **facts)))

    def _render(self, template: str, /, **facts: Any) -> str:
        return self._run.templates.render(template, trial=self._trial, **facts)


def _raises_something(reply: Reply | None) -> bool:
    return reply is not None and bool(reply.quotes())
