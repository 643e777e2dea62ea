"""Input: gathers what the council is given, with no model."""

import asyncio
from pathlib import Path
from typing import Generic

from pocketflow import AsyncNode

from plan_council.core.text import counted, lines_of
from plan_council.evidence.brief import Brief, build_brief
from plan_council.nodes.stage import S, Shared
from plan_council.run.run import Run
from plan_council.run.task import Material

BRIEF_CHARACTERS = 24_000
TRIAL_BRIEF_CHARACTERS = 800
TRIAL_PLAN_CHARACTERS = 2_500


class Input(AsyncNode, Generic[S]):
    with_brief = True

    async def begin(self, shared: Shared[S]) -> str:
        """Sets the protocol's state, and names the first edge."""
        raise NotImplementedError

    async def prep_async(self, shared: Shared[S]) -> Run:
        return shared["run"]

    async def exec_async(self, run: Run) -> Material:
        brief = await _brief(run) if self.with_brief else None
        return Material(run.options.prompt, _plan(run), brief, run.sources.enclosures, await _knowledge(run))

    async def post_async(self, shared: Shared[S], run: Run, material: Material) -> str:
        shared["material"] = material
        return await self.begin(shared)


async def _brief(run: Run) -> Brief | None:
    request, repository = run.request, run.sources.repository
    if repository is None:
        return None

    def build() -> Brief:
        return build_brief(
            request.plan or run.options.prompt,
            repository,
            cwd=Path(request.cwd),
            plan_file=Path(request.plan_path) if request.plan_path else None,
            budget=TRIAL_BRIEF_CHARACTERS if _only_trial_models(run) else BRIEF_CHARACTERS,
        )

    brief = await run.record("brief", Brief, lambda: asyncio.to_thread(build))
    if brief.mostly_missing:
        run.warn(f"Most of the plan's paths are not in {request.repository}: if it is about another, pass --repo.")
    return brief


async def _knowledge(run: Run) -> list[str]:
    """Recorded, so that a base refreshed before a resume changes no prompt."""

    async def describe() -> list[str]:
        return run.sources.knowledge

    return await run.record("knowledge", list[str], describe) if run.options.knowledge else []


def _plan(run: Run) -> str | None:
    plan = run.request.plan
    if plan is None or len(plan) <= TRIAL_PLAN_CHARACTERS or not _only_trial_models(run):
        return plan
    start = plan[:TRIAL_PLAN_CHARACTERS]
    run.warn(f"The trial model has room for only the first {counted(len(lines_of(start)), 'line')} of the plan.")
    return start


def _only_trial_models(run: Run) -> bool:
    return all(seat.provider.trial for seat in run.seats)
