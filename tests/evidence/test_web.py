import asyncio
import json
import sys
from urllib.parse import parse_qs, quote

import pytest

from plan_council.core.errors import UsageError
from plan_council.core.lookups import Lookup
from plan_council.evidence import download
from plan_council.evidence.redaction import Redactor
from plan_council.evidence.web import WebLookups
from tests.support.loopback import Http
from tests.support.site import Site

SECRET = "correct/horse+battery"


@pytest.fixture
def site(monkeypatch):
    with Site({"/page": f"<p>Queues absorb bursts.</p><p>{SECRET}</p>"}) as server:
        hit = {"url": f"{server.url}/page", "title": "Queues", "content": "A snippet\nof the page."}
        server.pages["/search"] = json.dumps({"results": [hit]}).encode()
        monkeypatch.setenv("SEARXNG_URL", f"{server.url}/")
        yield server


@pytest.fixture
def public(monkeypatch):
    monkeypatch.setattr(download, "is_public", lambda address: address == "127.0.0.1")


@pytest.fixture
def web(tmp_path):
    return lambda: WebLookups(Redactor([SECRET]), tmp_path / "web")


def serve(source, tool, **fields):
    return asyncio.run(source.serve(Lookup(tool, **fields)))


def test_a_search_is_masked_saved_and_quotable(site, web):
    query = f"!!g queues & {SECRET}"
    assert serve(web(), "web_search", query=query) == f"{site.url}/page\nQueues\nA snippet of the page."
    serve(web(), "web_search", query=query)
    ((path, _),) = site.requests
    assert parse_qs(path.partition("?")[2]) == {"q": ["g queues & [masked:configured-key]"], "format": ["json"]}
    assert web().text_of(f"{site.url}/page") == "Queues\nA snippet of the page."
    assert web().text_of(f"{site.url}/other") is None


def test_a_page_is_fetched_once_even_by_members_at_once_or_after_a_resume(site, public, web):
    async def three_members(source):
        return await asyncio.gather(*(source.serve(Lookup("web_fetch", f"{site.url}/page#{n}")) for n in range(3)))

    (answer,) = set(asyncio.run(three_members(web())))
    assert answer.startswith("1| Queues absorb bursts.")
    assert serve(web(), "web_fetch", path=f"{site.url}/page", line=3).startswith("3| [masked:")
    assert web().text_of(f"{site.url}/page") == "Queues absorb bursts.\n\n[masked:configured-key]"
    assert len(site.requests) == 1


@pytest.mark.parametrize("written", [SECRET, quote(SECRET, safe="")])
def test_a_secret_in_a_url_does_not_leave(site, public, web, written):
    serve(web(), "web_fetch", path=f"{site.url}/page?k={written}")
    assert "horse" not in site.requests[0][0]
    assert "Queues" in web().text_of(f"{site.url}/page?k={written}")


def test_a_member_cannot_fetch_the_private_address_that_serves_its_searches(site, web):
    assert "private address" in serve(web(), "web_fetch", path=f"{site.url}/page")
    assert site.requests == []


@pytest.mark.parametrize("reply", [Http(403, b""), "<p>Log in</p>", b"[]", b'{"results": [1]}'])
def test_a_failed_search_is_text_and_is_not_kept(site, web, reply):
    good, site.pages["/search"] = site.pages["/search"], reply
    assert "search.formats" in serve(web(), "web_search", query="queues")
    site.pages["/search"] = good
    assert "A snippet" in serve(web(), "web_search", query="queues")


def test_empty_lookups_say_what_to_fill(site, web):
    assert '"query"' in serve(web(), "web_search")
    assert '"path"' in serve(web(), "web_fetch")


def test_without_searxng_the_search_library_answers(web, monkeypatch):
    from ddgs.ddgs import DDGS
    from ddgs.results import TextResult

    class Engine:
        name = provider = "scripted"

        def search(self, query, **_):
            return [TextResult(title="Queues", href="https://docs.test/q", body=query)] if "queues" in query else []

    monkeypatch.setattr(DDGS, "_get_engines", lambda *_: [Engine()])
    answer = serve(web(), "web_search", query=f"queues {SECRET}")
    assert answer == "https://docs.test/q\nQueues\nqueues [masked:configured-key]"
    assert serve(web(), "web_search", query="other") == "The search failed: No results found."


def test_bad_setups_fail_early(web, monkeypatch):
    monkeypatch.setitem(sys.modules, "ddgs", None)
    with pytest.raises(UsageError, match='"web" extra'):
        web()
    monkeypatch.setenv("SEARXNG_URL", "localhost:8888")
    with pytest.raises(UsageError, match="SEARXNG_URL"):
        web()
