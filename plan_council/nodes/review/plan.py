"""The review of a plan: what each seat may see of the ledger, at each stage."""

from collections.abc import Iterable, Mapping
from typing import Any

from plan_council.core.findings import Finding
from plan_council.core.lookups import Reading
from plan_council.core.replies.base import Prompt, Reply
from plan_council.core.replies.review import Approval, Debate, Draft, Opening, Recheck
from plan_council.core.results.review import Changes
from plan_council.nodes.review.matter import Matter
from plan_council.rules.ledger import Ledger
from plan_council.rules.review import Review
from plan_council.rules.revision import PlanChange, carry_over, judge, remember
from plan_council.rules.verdict import counts, is_open, verdict, why_not_counted
from plan_council.run.run import Run
from plan_council.session.memory import Baseline, Memory, SavedReview, dismissed_in, terms_of
from plan_council.session.store import last_ending


class PlanMatter(Matter):
    def __init__(self, run: Run, memory: Memory, material_digest: str, *, unchanged: bool) -> None:
        super().__init__(run)
        plan, baseline = run.request.plan or "", memory.baseline
        self._material_digest = material_digest
        self._readings: list[Reading] = []
        self._debated = False
        self._diff = ""
        if baseline is None:
            ledger = Ledger(session=run.session, seats=[seat.name for seat in run.seats])
            self.review = Review(ledger=ledger, trial=run.request.trial)
        elif unchanged:
            self.review = baseline.review.model_copy(deep=True)
            self.review.changes = _changes(baseline, plan, self.review.ledger, unchanged=True)
            self.approvals, self._readings = self.review.approvals, baseline.readings
        else:
            change = PlanChange(baseline.plan, plan)
            ledger = carry_over(baseline.review, change, run.session)
            self.review = Review(ledger=ledger, changes=_changes(baseline, plan, ledger, unchanged=False))
            self._diff = change.diff()
        self.ledger = self.review.ledger
        remember(self.ledger, [*(memory.unanswered if baseline else []), *memory.dismissed], plan)

    def opening(self, seat: str) -> Prompt[Reply]:
        findings = self.ledger.findings.values()
        standing = [each for each in findings if is_open(each, self.ledger)]
        closed = [each for each in findings if not is_open(each, self.ledger) and not each.fixed_in]
        choices = {"open": _ids(standing), "closed": _ids(each for each in closed if each.dismissed)}
        facts = {"closed": self._views(closed, seat), "pass_number": self.ledger.pass_number}
        if self.ledger.pass_number == 1:
            return Prompt("review/opening", Opening, {**facts, "colleagues": self._colleagues(seat)}, choices)
        facts |= {"open": self._views(standing, seat), "change": self._diff}
        return Prompt("review/recheck", Recheck, facts, choices)

    def take_openings(self, replies: Mapping[str, Any]) -> None:
        if self.ledger.pass_number > 1:
            judge(self.ledger, replies)
        for seat, reply in replies.items():
            self.review.summaries[seat] = reply.summary
            self.review.strengths += [each for each in reply.strengths if each and each not in self.review.strengths]
            for proposal in reply.findings:
                self.ledger.add(seat, proposal)

    def debate(self, seat: str) -> Prompt[Reply] | None:
        if not (shown := self._agenda(seat)):
            return None
        own = [finding for finding in shown if finding.author == seat]
        others = [finding for finding in shown if finding.author != seat]
        dismissed = [finding for finding in self.ledger.findings.values() if finding.dismissed]
        facts = {
            "own": self._views(own, seat),
            "others": self._views(others, seat),
            "closed": self._views(dismissed, seat),
            "first_turn": self.turn == 0 and self.ledger.pass_number == 1,
        }
        choices = {"own": _ids(own), "others": _ids(others), "shown": _ids(shown), "closed": _ids(dismissed)}
        return Prompt("review/debate", Debate, facts, choices)

    def take_turn(self, replies: Mapping[str, Any]) -> bool:
        self._debated = True
        return self.ledger.play(replies, {seat: _ids(self._agenda(seat)) for seat in replies})

    def draft(self) -> Prompt[Reply] | None:
        now = self.ledger.pass_number
        current = [each for each in self.ledger.findings.values() if self._is_news(each)]
        if not current:
            return None
        facts = {
            "findings": self._views(current, None),
            "verdict": verdict(self.ledger, self.heard, trial=self.review.trial),
            "request": self.run.options.prompt,
            "title": self.run.request.title,
            "strengths": self.review.strengths,
            "pass_number": now,
            "earlier": self.review.draft,
            "objections": self.objections,
        }
        return Prompt("review/draft", Draft, facts, {"findings": _ids(current)})

    def take_draft(self, reply: Draft) -> None:
        self.review.draft = reply

    def approval(self, seat: str) -> Prompt[Reply] | None:
        if self.ledger.pass_number > 1 and not self._debated:
            return None
        groups = [self._views(group, seat) for group in self.review.groups() if any(map(self._is_news, group))]
        return Prompt("review/approval", Approval, {"draft": self.review.draft, "groups": groups})

    def conclusions(self) -> dict[str, Any]:
        self.review.heard, self.review.approvals = self.heard, self.approvals
        self.review.summed_up_as = self.review.summed_up_as or verdict(self.ledger, self.heard, trial=self.review.trial)
        # Decisions made in this very session, before a dropped seat was heard.
        remember(self.ledger, dismissed_in(last_ending(self.run.journal.events)), self.run.request.plan or "")
        return self.review.conclusions()

    def saved(self) -> SavedReview:
        readings = self._readings or self.run.readings()
        terms = terms_of(self.run.request)
        return SavedReview(review=self.review, terms=terms, material=self._material_digest, readings=readings)

    def _colleagues(self, seat: str) -> list[str]:
        """What the other seats cover. A member with no field of its own leaves nothing to them."""
        fields = {each.name: each.focus or each.role for each in self.run.request.roster.seats}
        own = fields.pop(seat)
        return [field for field in dict.fromkeys(fields.values()) if own and field and field != own]

    def _agenda(self, seat: str) -> list[Finding]:
        """What awaits the seat. In the first turn its own new findings come too, to compare with the others'."""
        findings = self.ledger.findings.values()
        if not any(self.ledger.awaits(finding, seat) for finding in findings):
            return []
        fresh = {
            each.id for each in findings if self.turn == 0 and each.debatable and not (each.late or each.dismissed)
        }
        return [finding for finding in findings if self.ledger.awaits(finding, seat) or finding.id in fresh]

    def _is_news(self, finding: Finding) -> bool:
        """It counts, or it was raised or fixed in this pass."""
        return counts(finding, self.ledger) or self.ledger.pass_number in (finding.raised_in, finding.fixed_in)

    def _views(self, findings: Iterable[Finding], seat: str | None) -> list[dict[str, Any]]:
        """Findings with no names in them: members give way less when they cannot tell who is speaking."""
        return [
            {
                **finding.model_dump(exclude={"author", "origin", "stances", "history"}),
                "own": finding.author == seat,
                "why_not": why_not_counted(finding, self.ledger),
                "backers": len(finding.supporters),
                "disputes": [stance.model_dump(include={"reason", "evidence"}) for stance in finding.disputes.values()],
                "reply": next((step.reason for step in finding.history[-1:] if step.seat == finding.author), ""),
            }
            for finding in findings
        ]


def _ids(findings: Iterable[Finding]) -> list[str]:
    return [finding.id for finding in findings]


def _changes(baseline: Baseline, plan: str, ledger: Ledger, *, unchanged: bool) -> Changes:
    earlier = baseline.review.changes
    return Changes(
        previous=baseline.session,
        pass_number=ledger.pass_number,
        unchanged=unchanged,
        plan_characters=len(plan),
        previous_characters=len(baseline.plan),
        first_characters=earlier.first_characters if earlier else len(baseline.plan),
    )
