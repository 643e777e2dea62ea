"""The nodes of a forum."""

import asyncio
from datetime import date

from pocketflow import AsyncNode

from plan_council.core.replies.base import Prompt
from plan_council.core.replies.forum import (
    ForumSynthesis,
    OpeningPosition,
    ResearchNotes,
    Ruling,
    RunningSummary,
    Speech,
)
from plan_council.core.seats import Seat
from plan_council.nodes.forum.conclusion import forum_result, synthesis_prompt
from plan_council.nodes.forum.floor import Floor
from plan_council.nodes.input import Input
from plan_council.nodes.stage import LOOKUP_BATCHES, Shared, Stage
from plan_council.run.task import Task


class ForumInput(Input[Floor]):
    async def begin(self, shared: Shared[Floor]) -> str:
        today = await shared["run"].record("today", str, lambda: asyncio.to_thread(date.today().isoformat))
        shared["state"] = Floor(shared["run"], today)
        return "default"


class Research(Stage[Floor, ResearchNotes]):
    """A member with no researcher, or with one that failed, does its own look-ups as it opens."""

    def tasks(self, shared: Shared[Floor]) -> list[Task[ResearchNotes]]:
        def prompt(seat: Seat) -> Prompt[ResearchNotes]:
            facts = {"member": seat.name, "focus": seat.focus or seat.role, "today": shared["state"].today}
            return Prompt("forum/research", ResearchNotes, facts)

        return [
            Task(seat.researcher, "research", prompt(seat), shared["material"], LOOKUP_BATCHES)
            for seat in shared["run"].seats
            if seat.researcher
        ]

    def merge(self, shared: Shared[Floor], replies: dict[str, ResearchNotes]) -> str:
        for seat in shared["run"].seats:
            if seat.researcher and (found := replies.get(seat.researcher.name)):
                shared["state"].take_research(seat.name, seat.researcher.name, found)
        return "default"


class Openings(Stage[Floor, OpeningPosition]):
    def tasks(self, shared: Shared[Floor]) -> list[Task[OpeningPosition]]:
        floor = shared["state"]

        def prompt(seat: Seat) -> Prompt[OpeningPosition]:
            return Prompt("forum/opening", OpeningPosition, {"notes": floor.notes_for(seat.name), "today": floor.today})

        return [Task(seat, "opening", prompt(seat), shared["material"], LOOKUP_BATCHES) for seat in shared["run"].heard]

    def merge(self, shared: Shared[Floor], replies: dict[str, OpeningPosition]) -> str:
        for member, opening in replies.items():
            shared["state"].take_opening(member, opening)
        shared["state"].attendance = shared["run"].attendance()
        return _next_step(shared["state"])


class Turn(Stage[Floor, Speech]):
    def tasks(self, shared: Shared[Floor]) -> list[Task[Speech]]:
        floor = shared["state"]
        seat = floor.speaker()
        others = floor.addressable(seat.name)
        own = {"you": seat.name, "notes": floor.notes_for(seat.name), "others": others, "moderator": floor.moderator}
        prompt = Prompt("forum/turn", Speech, floor.facts() | own, {"floor": others})
        return [Task(seat, f"turn/{floor.turns + 1}", prompt, shared["material"], LOOKUP_BATCHES)]

    def merge(self, shared: Shared[Floor], replies: dict[str, Speech]) -> str:
        floor, run = shared["state"], shared["run"]
        if replies or not run.caller.stopped:
            floor.turns, floor.attendance = floor.turns + 1, run.attendance()
        for member, speech in replies.items():
            floor.take_speech(member, speech)
        return _next_step(floor)


class Moderate(Stage[Floor, Ruling]):
    def tasks(self, shared: Shared[Floor]) -> list[Task[Ruling]]:
        floor = shared["state"]
        facts = {**floor.facts(), "others": floor.present, "turns_left": floor.cap - floor.turns}
        prompt = Prompt("forum/moderator", Ruling, facts, {"floor": floor.present})
        return [Task(shared["run"].officer("moderator"), f"moderator/{floor.turns}", prompt)]

    def merge(self, shared: Shared[Floor], replies: dict[str, Ruling]) -> str:
        for moderator, ruling in replies.items():
            shared["state"].take_ruling(moderator, ruling)
        return _next_step(shared["state"])


class Summarise(Stage[Floor, RunningSummary]):
    def tasks(self, shared: Shared[Floor]) -> list[Task[RunningSummary]]:
        floor = shared["state"]
        facts = {"question": floor.question, **floor.history.view(len(floor.history.unsummarised))}
        prompt = Prompt("forum/summary", RunningSummary, facts)
        return [Task(shared["run"].officer("summariser"), f"summary/{floor.turns}", prompt)]

    def merge(self, shared: Shared[Floor], replies: dict[str, RunningSummary]) -> str:
        for reply in replies.values():
            shared["state"].history.summarise(reply.summary)
        return _next_step(shared["state"])


class Synthesise(Stage[Floor, ForumSynthesis]):
    def tasks(self, shared: Shared[Floor]) -> list[Task[ForumSynthesis]]:
        return [Task(shared["run"].officer("synthesiser"), "synthesis", synthesis_prompt(shared["state"]))]

    def merge(self, shared: Shared[Floor], replies: dict[str, ForumSynthesis]) -> str:
        shared["state"].synthesis = next(iter(replies.values()), None)
        return "default"


class Output(AsyncNode):
    async def post_async(self, shared: Shared[Floor], *_: None) -> None:
        shared["result"] = forum_result(shared["state"])


def _next_step(floor: Floor) -> str:
    floor.ending = floor.ending or floor.reason_to_end()
    if floor.ending:
        return "output" if floor.ending in ("stopped", "quick") or not floor.positions else "synthesis"
    if floor.history.overflows and floor.run.officer("summariser").name not in floor.run.failures:
        return "summary"
    return "moderator" if floor.moderator_is_due else "turn"
