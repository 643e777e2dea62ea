"""The nodes of an evaluation in rounds."""

import asyncio

from pocketflow import AsyncNode

from plan_council.core.replies.base import Prompt
from plan_council.core.replies.rounds import AdversarialCritique, Analysis, Critique, QuickAnalysis, Rebuttal
from plan_council.core.results.rounds import RoundsResult, Vote
from plan_council.nodes.input import Input
from plan_council.nodes.rounds.panel import Panel
from plan_council.nodes.stage import LOOKUP_BATCHES, Shared, Stage
from plan_council.rules.votes import missing_votes, score_of
from plan_council.run.run import Run
from plan_council.run.task import Task
from plan_council.session.report.rounds import summary_of
from plan_council.session.rotation import take_turn


class RoundsInput(Input[Panel]):
    async def begin(self, shared: Shared[Panel]) -> str:
        run = shared["run"]
        panel = shared["state"] = Panel(run)
        if run.options.quick and run.options.preset:
            run.warn("--preset steers round 2, which --quick leaves out.")
        if run.session and not run.options.quick:
            seats = run.request.roster.seats
            first = await run.record("rotation", int, lambda: asyncio.to_thread(take_turn)) % len(seats)
            panel.speakers = [*seats[first:], *seats[:first]]
        return "default"


class IndependentAnalysis(Stage[Panel, Analysis]):
    def tasks(self, shared: Shared[Panel]) -> list[Task[Analysis]]:
        run, letters = shared["run"], shared["state"].letters
        template = f"{run.request.protocol}/analysis"
        reply = QuickAnalysis if _quick(run) else Analysis
        facts = {"quick": _quick(run), "adversarial": run.options.adversarial}
        prompts = {name: Prompt(template, reply, {**facts, "me": letter}) for name, letter in letters.items()}
        return [Task(seat, "round1", prompts[seat.name], shared["material"], LOOKUP_BATCHES) for seat in run.heard]

    def merge(self, shared: Shared[Panel], replies: dict[str, Analysis]) -> str:
        panel = shared["state"]
        panel.analyses = replies
        for name, analysis in replies.items():
            panel.claim_map.declare(name, panel.letters[name], analysis.claims)
        return "output" if panel.run.halted or _quick(panel.run) else "default"


class CrossCritique(Stage[Panel, Critique]):
    def tasks(self, shared: Shared[Panel]) -> list[Task[Critique]]:
        panel, options = shared["state"], shared["run"].options
        reply = AdversarialCritique if options.adversarial else Critique
        facts = {"preset": options.preset, "adversarial": options.adversarial, "task": options.protocol == "task"}
        twins = {"claims": list(panel.claim_map.claims)}
        return [
            Task(
                seat,
                "round2",
                Prompt("rounds/critique", reply, panel.record_for(seat) | facts, panel.choices_for(seat) | twins),
                shared["material"],
                LOOKUP_BATCHES,
            )
            for seat in shared["run"].heard
        ]

    def merge(self, shared: Shared[Panel], replies: dict[str, Critique]) -> str:
        panel = shared["state"]
        panel.critiques = replies
        panel.claim_map.play(2, replies)
        for name, reply in replies.items():
            if isinstance(reply, AdversarialCritique) and not any(reply.fatal_flaws):
                panel.run.warn(f"{name} was asked for a fatal flaw, and named none.")
        return "output" if panel.run.halted else "default"


class NextRebuttal(Stage[Panel, Rebuttal]):
    """One speaker a visit. Each move is a stage of its own, so that a resume never reopens one that others saw."""

    def tasks(self, shared: Shared[Panel]) -> list[Task[Rebuttal]]:
        panel = shared["state"]
        seat, place = panel.speakers[0], len(panel.letters) - len(panel.speakers) + 1
        prompt = Prompt("rounds/rebuttal", Rebuttal, panel.record_for(seat), panel.choices_for(seat))
        return [Task(seat, f"round3/{place}", prompt, shared["material"])]

    def merge(self, shared: Shared[Panel], replies: dict[str, Rebuttal]) -> str:
        panel = shared["state"]
        panel.speakers.pop(0)
        panel.rebuttals |= replies
        panel.claim_map.play(3, replies)
        return "next" if panel.speakers and not panel.run.halted else "output"


class RoundsOutput(AsyncNode):
    async def post_async(self, shared: Shared[Panel], *_: None) -> None:
        panel, quick = shared["state"], _quick(shared["run"])
        votes = [
            Vote(member=name, **reply.model_dump(include={"score", "verdict", "position", "concessions"}))
            for name, reply in panel.rebuttals.items()
        ]
        missing = [] if quick else missing_votes(votes, list(panel.letters))
        result = RoundsResult(**panel.fields(), quick=quick, votes=votes, missing_votes=missing, score=score_of(votes))
        if quick:
            result.full_council_needed = sum(each.full_council_needed is False for each in result.analyses) < 2
        result.summary = summary_of(result)
        shared["result"] = result


def _quick(run: Run) -> bool:
    return run.options.quick and run.request.protocol == "rounds"
