"""Asks two questions at once, and reports each reply as it arrives."""

import asyncio

from plan_council import Council, Event


def show(event: Event) -> None:
    if event.kind == "answered":
        print(f"{event.stage}: {event.seat} answered")


async def main() -> None:
    council = Council(quick=True).on_event(show)
    questions = ["Should we shard the orders table?", "Should we keep events for a year?"]
    for result in await asyncio.gather(*(council.areview(prompt=question) for question in questions)):
        print(f"{result.title} {result.answer}")


asyncio.run(main())
