"""The nodes of a review."""

import asyncio
from typing import Any

from pocketflow import AsyncNode

from plan_council.core.replies.base import Evidence
from plan_council.core.results.review import MemberApproval, ReviewResult
from plan_council.nodes.input import Input
from plan_council.nodes.review.matter import Matter
from plan_council.nodes.review.plan import PlanMatter
from plan_council.nodes.review.question import QuestionMatter
from plan_council.nodes.stage import LOOKUP_BATCHES, Shared, Stage
from plan_council.run.limits import turn_cap
from plan_council.run.run import Run
from plan_council.run.task import Task
from plan_council.session.journal import digest
from plan_council.session.memory import Memory, recall


class ReviewInput(Input[Matter]):
    async def begin(self, shared: Shared[Matter]) -> str:
        run = shared["run"]
        if run.request.plan is None:
            shared["state"] = QuestionMatter(run)
            return "default"
        memory = await run.record("memory", Memory, lambda: asyncio.to_thread(recall, run.request, run.session))
        material = digest(shared["material"])
        unchanged = await run.record("unchanged", bool, lambda: _unchanged(run, memory, material))
        if run.options.follow and memory.baseline is None:
            run.warn(f"{run.options.follow} is not a complete review on the same terms, so this one starts afresh.")
        shared["state"] = PlanMatter(run, memory, material, unchanged=unchanged)
        return "unchanged" if unchanged else "default"


class BatchProposal(Stage[Matter, Any]):
    def tasks(self, shared: Shared[Matter]) -> list[Task[Any]]:
        matter, material = shared["state"], shared["material"]
        return [
            Task(seat, "opening", matter.opening(seat.name), material, LOOKUP_BATCHES) for seat in shared["run"].heard
        ]

    def merge(self, shared: Shared[Matter], replies: dict[str, Any]) -> str:
        shared["state"].take_openings(replies)
        return _next_step(shared)


class Debate(Stage[Matter, Any]):
    def tasks(self, shared: Shared[Matter]) -> list[Task[Any]]:
        matter = shared["state"]
        return [
            Task(seat, f"debate/{matter.turn + 1}", prompt, shared["material"], LOOKUP_BATCHES)
            for seat in shared["run"].heard
            if (prompt := matter.debate(seat.name))
        ]

    def merge(self, shared: Shared[Matter], replies: dict[str, Any]) -> str:
        changed = shared["state"].take_turn(replies)
        shared["state"].turn += 1
        return _next_step(shared, stalled=not changed)


class Consensus(Stage[Matter, Any]):
    def tasks(self, shared: Shared[Matter]) -> list[Task[Any]]:
        matter = shared["state"]
        prompt = matter.draft()
        return [Task(shared["run"].officer("moderator"), f"consensus/{matter.drafts + 1}", prompt)] if prompt else []

    def merge(self, shared: Shared[Matter], replies: dict[str, Any]) -> str:
        if not replies:
            return "output"
        shared["state"].take_draft(*replies.values())
        shared["state"].drafts += 1
        return "approval"


class Approval(Stage[Matter, Any]):
    def tasks(self, shared: Shared[Matter]) -> list[Task[Any]]:
        matter = shared["state"]
        return [
            Task(seat, f"approval/{matter.drafts}", prompt)
            for seat in shared["run"].heard
            if (prompt := matter.approval(seat.name))
        ]

    def merge(self, shared: Shared[Matter], replies: dict[str, Any]) -> str:
        matter, failures = shared["state"], shared["run"].failures
        earlier = {each.member: each for each in matter.approvals if each.approved is False}
        matter.approvals = []
        for name in matter.heard:
            if reply := replies.get(name):
                objection = "" if reply.approve else reply.objection
                matter.approvals.append(MemberApproval(member=name, approved=reply.approve, objection=objection))
            elif name in failures:
                # An objection to the first draft stands if its author fails on the second.
                silence = MemberApproval(member=name, approved=None, objection=failures[name].cause)
                matter.approvals.append(earlier.get(name, silence))
        objected = any(not reply.approve for reply in replies.values())
        return "redraft" if objected and matter.drafts == 1 else "output"


class Output(AsyncNode):
    async def post_async(self, shared: Shared[Matter], *_: None) -> None:
        matter, brief = shared["state"], shared["material"].brief
        fields = {**shared["run"].common_fields(), "members": matter.attendance, **matter.conclusions()}
        shared["result"] = ReviewResult(**fields, brief=brief.highlights if brief else [])
        if saved := matter.saved():
            shared["saved"] = saved


def _next_step(shared: Shared[Matter], *, stalled: bool = False) -> str:
    run, matter = shared["run"], shared["state"]
    matter.attendance = run.attendance()
    if run.halted or run.options.quick:
        return "output"
    may_go_on = not stalled and matter.turn < turn_cap(run.request, usual=3, trial=1)
    return "debate" if may_go_on and any(matter.debate(seat.name) for seat in run.heard) else "consensus"


async def _unchanged(run: Run, memory: Memory, material: str) -> bool:
    """The members would be shown what they were shown last time, and the files that they cited still say so."""
    baseline = memory.baseline
    if baseline is None or baseline.material != material or memory.unanswered:
        return False
    ledger = baseline.review.ledger
    current = [each for each in ledger.findings.values() if each.raised_in == ledger.pass_number]
    cited = [Evidence(**each.model_dump()) for one in current for each in one.evidence if each.verified and each.line]
    run.sources.check(cited, {"plan": baseline.plan}, run.request.plan_path)
    texts = await run.sources.serve([reading.lookup for reading in baseline.readings])
    return all(each.verified for each in cited) and [*map(digest, texts)] == [each.digest for each in baseline.readings]
