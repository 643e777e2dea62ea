"""The evidence in a reply, as results keep it."""

from collections.abc import Iterable

from plan_council.core.replies.base import Evidence
from plan_council.core.results.base import Citation


def citations(evidence: Iterable[Evidence]) -> list[Citation]:
    return [Citation(**each.model_dump()) for each in evidence if each.path or each.quote]


def quotations(evidence: Iterable[Evidence]) -> list[Citation]:
    """A path with no words is neither evidence nor a false quote."""
    return citations(each for each in evidence if each.quote)
