"""Knowledge bases: documents that members search, ranked by BM25."""

from plan_council.evidence.knowledge.bases import KnowledgeLookups, open_knowledge

__all__ = ["KnowledgeLookups", "open_knowledge"]
