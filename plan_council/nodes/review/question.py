"""An open question: what each seat may see of the answers, at each stage."""

from collections.abc import Mapping
from typing import Any

from plan_council.core.replies.base import Prompt, Reply
from plan_council.core.replies.question import Conclusion, Move, Position
from plan_council.core.replies.review import Approval
from plan_council.core.results.review import Note
from plan_council.nodes.review.matter import Matter
from plan_council.rules.answers import Answers
from plan_council.rules.review import objections
from plan_council.run.run import Run


class QuestionMatter(Matter):
    def __init__(self, run: Run) -> None:
        super().__init__(run)
        self._ledger = Answers()
        self._conclusion: Conclusion | None = None

    def opening(self, seat: str) -> Prompt[Reply]:
        return Prompt("question/opening", Position)

    def take_openings(self, replies: Mapping[str, Any]) -> None:
        for seat, position in replies.items():
            self._ledger.add(seat, position)

    def debate(self, seat: str) -> Prompt[Reply] | None:
        if self._ledger.unanimous(self.heard):
            return None
        return Prompt("question/debate", Move, self._facts(seat), {"answers": list(self._ledger.answers)})

    def take_turn(self, replies: Mapping[str, Any]) -> bool:
        return self._ledger.play(replies)

    def draft(self) -> Prompt[Reply]:
        facts = {
            **self._facts(None),
            "question": self.run.options.prompt,
            "earlier": self._conclusion,
            "objections": self.objections,
        }
        return Prompt("question/draft", Conclusion, facts)

    def take_draft(self, reply: Conclusion) -> None:
        self._conclusion = reply

    def approval(self, seat: str) -> Prompt[Reply]:
        facts = {**self._facts(seat), "question": self.run.options.prompt, "draft": self._conclusion}
        return Prompt("question/approval", Approval, facts)

    def conclusions(self) -> dict[str, Any]:
        if not (answers := self._ledger.ranked()):
            return {}
        lead, drafted = answers[0], self._conclusion
        holdouts = [Note(id=each.id, member=seat, text=each.answer) for each in answers[1:] for seat in each.backed_by]
        unbacked = [each.answer for each in answers if not each.backed_by]
        recommendations = (drafted and drafted.recommendations) or lead.recommendations
        return {
            "answer": lead.answer,
            "answers": answers,
            "summary": drafted.summary if drafted else lead.analysis,
            "recommendations": [Note(text=text) for text in recommendations],
            "alternatives": drafted.alternatives if drafted else unbacked,
            "would_change": (drafted and drafted.would_change) or [text for text in [lead.would_change] if text],
            "resolutions": self._ledger.concerns,
            "dissent": [*holdouts, *objections(self.approvals)],
            "approvals": self.approvals,
        }

    def _facts(self, seat: str | None) -> dict[str, Any]:
        ranked = self._ledger.ranked()
        answers = [
            {
                **answer.model_dump(exclude={"author", "backed_by"}),
                "own": answer.author == seat,
                "backed": seat in answer.backed_by,
                "backers": len(answer.backed_by),
                "reasons": [reason for name in answer.backed_by if (reason := self._ledger.reasons.get(name))],
            }
            for answer in sorted(ranked, key=lambda answer: int(answer.id[1:]))
        ]
        return {"answers": answers, "leading": ranked[0].id, "concerns": [each.text for each in self._ledger.concerns]}
