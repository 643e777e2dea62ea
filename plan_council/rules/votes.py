"""Counts the scores of an evaluation, and the election of a task's executor."""

from collections.abc import Mapping, Sequence
from statistics import fmean

from plan_council.core.replies.task import NOBODY
from plan_council.core.results.rounds import Score, Vote
from plan_council.core.results.task import ExecutorVote
from plan_council.core.seats import slug


def score_of(votes: Sequence[Vote]) -> Score:
    scores = [vote.score for vote in votes if vote.score is not None]
    average = round(fmean(scores), 2) if scores else None
    return Score(average=average, min=min(scores, default=None), max=max(scores, default=None))


def missing_votes(votes: Sequence[Vote], members: Sequence[str]) -> list[str]:
    voted = {vote.member for vote in votes if vote.score is not None}
    return [member for member in members if member not in voted]


def choice_of(written: str, letters: Mapping[str, str]) -> str | None:
    """By name, or by the letter under which members know each other. `letters` has every member's."""
    spellings = {slug(text): name for name, letter in letters.items() for text in (letter, f"member {letter}")}
    spellings |= {slug(name): name for name in (NOBODY, *letters)}
    return spellings.get(slug(written))


def elect(votes: Sequence[ExecutorVote], candidates: Sequence[str]) -> str | None:
    """Most votes, then most votes from others, then the earliest seat. "Nobody" has to win outright."""

    def support(name: str) -> tuple[int, int]:
        voters = [vote.member for vote in votes if vote.choice == name]
        return len(voters), len(set(voters) - {name})

    leader = max(candidates, key=support, default=None)
    return leader if leader and support(leader)[0] >= max(1, support(NOBODY)[0]) else None
