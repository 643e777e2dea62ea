"""RSS and Atom feeds as dated documents."""

import hashlib
import io
import re
import time
from typing import Any

from plan_council.core.errors import UsageError, needs_extra
from plan_council.evidence.documents import html_text, servable
from plan_council.evidence.knowledge.index import Document
from plan_council.evidence.redaction import Redactor

# The root element, after any declaration, comment or doctype. Servers label feeds in too many ways to go by type.
_FEED = re.compile(rb"(?s)(?:\xef\xbb\xbf)?(?:\s|<\?.*?\?>|<!--.*?-->|<!DOCTYPE[^>]*>)*+<(?:rss|feed|rdf:RDF)[\s>]")


def is_feed(data: bytes) -> bool:
    return _FEED.match(data[:4096]) is not None


def feed_entries(data: bytes, name: str, redactor: Redactor, content_type: str) -> list[Document]:
    """Each entry's own text, under its link. An entry that gives no date has none."""
    with needs_extra("docs", f"Reading the feed {name}"):
        import feedparser  # type: ignore[import-untyped]

    # As a stream: given bytes, feedparser first tries them as a file name.
    headers = {"content-type": content_type or "application/xml", "content-location": name if "://" in name else ""}
    damaged = UsageError(f"{name} is a damaged feed: check its address.")
    try:
        feed = feedparser.parse(io.BytesIO(data), response_headers=headers)
    except (ValueError, OverflowError) as error:  # a reference to a character that does not exist
        raise damaged from error
    if not feed.entries and feed.bozo and not isinstance(feed.bozo_exception, feedparser.ThingsNobodyCaresAboutButMe):
        raise damaged
    documents: dict[str, Document] = {}
    for entry in feed.entries:
        parts = [entry.get("title_detail"), *(entry.get("content") or [entry.get("summary_detail")])]
        text = "\n\n".join(filter(None, (_text(part, name) for part in parts if part)))
        source = entry.get("link") or ""
        if "://" not in source or source in documents:
            source = f"{source if '://' in source else name}#{_digest(entry.get('id') or text)}"
        when = entry.get("published_parsed") or dict.get(entry, "updated_parsed")
        day = time.strftime("%Y-%m-%d", when) if when else ""
        if text:
            documents[source] = Document(source, servable(text, redactor), day)
    return list(documents.values())


def _text(part: Any, name: str) -> str:
    return html_text(part.value, name) if "html" in part.type else str(part.value).strip()


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:12]
