"""What the synthesiser is shown, and the result: its words, beside a count that it has no say in."""

from plan_council.core.replies.base import Prompt
from plan_council.core.replies.forum import ForumSynthesis
from plan_council.core.results.base import Citation
from plan_council.core.results.forum import WITH_QUORUM, Fact, ForumResult, Synthesis
from plan_council.core.text import counted
from plan_council.nodes.forum.floor import Floor
from plan_council.nodes.forum.history import Exchange, checked_sources

SOURCES_SHOWN = 40
EXCHANGES_SHOWN = 60
"""With no running summary, the synthesiser reads this many exchanges instead."""


def synthesis_prompt(floor: Floor) -> Prompt[ForumSynthesis]:
    history, sources = floor.history, _citable(floor)
    view = history.view(min(len(history.unsummarised), EXCHANGES_SHOWN))
    earlier = history.exchanges[: -len(view["recent"])]
    facts = {
        **floor.facts(),
        **view,
        "openings": [each.shown() for each in earlier if each.stage == "opening"],
        "sources": sources,
        "carried": floor.ending in WITH_QUORUM,
    }
    return Prompt("forum/synthesis", ForumSynthesis, facts, {"sources": list(sources)})


def forum_result(floor: Floor) -> ForumResult:
    ballot, synthesis, reached = floor.ballot, _synthesis(floor), floor.ending in WITH_QUORUM
    transcript = [each.remark() for each in (*_research(floor), *floor.history.exchanges)]
    decision = ballot.motion.text if ballot.motion and reached else ""
    shared = floor.run.common_fields()
    shared.update(members=floor.attendance, transcript=transcript)
    return ForumResult(
        **shared,
        summary=" ".join(filter(None, [synthesis.quorum, synthesis.conclusion or decision])),
        question=floor.question,
        quorum_reached=reached,
        ending=floor.ending or "stopped",
        motion=ballot.motion,
        votes=[ballot.votes[seat] for seat in ballot.seats if seat in ballot.votes],
        votes_needed=ballot.needed,
        turns=floor.turns,
        synthesis=synthesis,
        positions=list(floor.positions.values()),
        sources=_sources(floor),
    )


def _synthesis(floor: Floor) -> Synthesis:
    if (written := floor.synthesis) is None:
        return Synthesis(quorum=_quorum_statement(floor))
    sources = _citable(floor)
    facts = [
        Fact(statement=fact.statement, sources=[sources[id] for id in dict.fromkeys(fact.sources) if id in sources])
        for fact in written.facts
    ]
    lists = written.model_dump(exclude={"lookups", "facts", "conclusion"})
    return Synthesis(
        quorum=_quorum_statement(floor),
        author=floor.run.officer("synthesiser").name,
        conclusion=written.conclusion,
        facts=facts,
        **{name: list(filter(None, texts)) for name, texts in lists.items()},
    )


def _quorum_statement(floor: Floor) -> str:
    tally, turns = floor.ballot.tally(), counted(floor.turns, "turn")
    return {
        "closed": f"Quorum was reached: {tally}. The moderator closed the forum after {turns}.",
        "no_moderator": f"Quorum was reached: {tally}. The moderator had failed, so the forum ended after {turns}.",
        "turn_cap": f"No quorum: the forum was still open at its cap of {turns} (--max-turns), and {tally}.",
        "too_few": f"No quorum: too few members were left to go on, and {tally}.",
        "quick": "No quorum: with --quick there are only opening positions, and no vote.",
        "stopped": f"No quorum: the run stopped with the forum still open, and {tally}.",
    }[floor.ending or "stopped"]


def _research(floor: Floor) -> list[Exchange]:
    return [note for notes in floor.research.values() for note in notes]


def _sources(floor: Floor) -> list[Citation]:
    """What members cited comes before what only their researchers did."""
    return checked_sources([*floor.history.exchanges, *_research(floor)])


def _citable(floor: Floor) -> dict[str, Citation]:
    return {f"S{number}": source for number, source in enumerate(_sources(floor)[:SOURCES_SHOWN], 1)}
