"""--evidence, --knowledge and --web through the real command."""

import json
from pathlib import Path

import pytest

from plan_council.evidence import download
from tests.support.council import finding, opening
from tests.support.documents import make_docx, make_pdf
from tests.support.rounds import USUAL, analysis, claim, costly, in_turn, members, session_folder, statuses
from tests.support.site import Site

TRUE, INVENTED = "Latency fell by 41 percent in the trial.", "Latency fell by 90 percent in the trial."
DOCUMENTS = {
    "paper.pdf": lambda: make_pdf("A first page.", "Latency fell by 41\npercent in the trial."),
    "paper.docx": lambda: make_docx("A heading", "Latency fell by **41 percent** in the trial."),
    "paper.html": lambda: b"<p>Latency fell by <b>41 percent</b> in the trial.</p>",
    "paper.md": TRUE.encode,
}
ONE_OF_EACH = {"A1": "RESOLVED", "A2": "POSSIBLE_HALLUCINATION", "B1": "RESOLVED", "C1": "RESOLVED"}


def citing(path):
    return analysis(*(claim(status="fact", evidence=[{"path": path, "quote": quote}]) for quote in (TRUE, INVENTED)))


def looking(tool, **fields):
    return {"lookups": [{"tool": tool, **fields}]}


@pytest.fixture
def run(council, project, provider):
    def run(*arguments, protocol="rounds", **replies):
        provider.script = members(**replies)
        return council("--protocol", protocol, "--prompt", "Did it help?", "--no-repo", "--json", *arguments)

    return run


@pytest.fixture
def site(monkeypatch):
    with Site({"/paper": f"<p>{TRUE}</p>", "/paper.pdf": make_pdf(TRUE)}) as server:
        hit = {"url": f"{server.url}/paper", "title": "A trial", "content": "On latency."}
        server.pages["/search"] = json.dumps({"results": [hit]}).encode()
        monkeypatch.setenv("SEARXNG_URL", server.url)
        yield server


@pytest.mark.parametrize("protocol", ["rounds", "task"])
@pytest.mark.parametrize("name", DOCUMENTS)
def test_a_true_quote_verifies_and_an_invented_one_does_not(run, provider, name, protocol):
    Path(name).write_bytes(data := DOCUMENTS[name]())
    outcome = run("--evidence", name, protocol=protocol, architect_analysis=citing(name))
    assert statuses(outcome) == ONE_OF_EACH
    saved = json.loads((session_folder() / "citation_mismatches.json").read_text())["citation_mismatches"]
    assert [(each["claim"], each["path"], each["quote"]) for each in saved] == [("A2", name, INVENTED)]
    assert all("Latency fell by 41" in request.prompt for request in provider.requests)
    assert [path.read_bytes() for path in session_folder().glob("evidence/originals/*")] == [data]


def test_a_review_checks_quotes_from_a_pdf(run):
    Path("paper.pdf").write_bytes(make_pdf(TRUE))
    cited = finding(evidence=[{"path": "paper.pdf", "quote": quote} for quote in (TRUE, INVENTED)])
    outcome = run("--file", "plan.md", "--evidence", "paper.pdf", protocol="review", critic_opening=opening(cited))
    assert [each["verified"] for each in outcome.finding("F1")["evidence"]] == [True, False]


@pytest.mark.parametrize(
    ("content", "word"),
    [
        (lambda: make_pdf(None), "scan"),
        (lambda: make_pdf(TRUE, password="open sesame"), "password"),
        (lambda: b"x" * 25_000_001, "limit"),
    ],
)
def test_a_scanned_locked_or_oversized_file_is_refused_before_any_call(run, provider, content, word):
    Path("paper.pdf").write_bytes(content())
    outcome = run("--evidence", "paper.pdf")
    assert (outcome.code, provider.requests) == (2, [])
    assert "paper.pdf" in outcome.err
    assert word in outcome.err


def test_a_folder_and_a_url_are_attached_and_a_resume_reads_the_sessions_copies(run, council, provider, site):
    Path("notes").mkdir()
    Path("notes/paper.docx").write_bytes(DOCUMENTS["paper.docx"]())
    places = ("--evidence", "notes", "--evidence", f"{site.url}/paper.pdf", "--max-cost", 1)
    replies = {"architect_analysis": citing("notes/paper.docx"), "critic_analysis": costly(USUAL["analysis"])}
    assert run(*places, **replies).code == 3
    Path("notes/paper.docx").unlink()
    assert statuses(council("resume", session_folder().name, "--json")) == ONE_OF_EACH
    assert provider.requests[-1].prompt.count(f"| {TRUE}") == 2
    assert (len(site.requests), len(provider.requests)) == (1, 9)


@pytest.mark.parametrize(("option", "tool"), [("--evidence", "evidence"), ("--knowledge", "knowledge")])
def test_what_is_too_big_for_a_prompt_is_searched(run, provider, option, tool):
    Path("notes").mkdir()
    Path("notes/log.txt").write_text("Nothing happened on this day.\n" * 5000 + TRUE)
    outcome = run(option, "notes", architect_analysis=in_turn(looking(tool, query="latency"), citing("log.txt")))
    first, second = provider.sent("analysis", "architect")
    assert "notes" in first.prompt
    assert "Nothing happened" not in first.prompt
    assert f"5001| {TRUE}" in second.prompt
    assert statuses(outcome) == ONE_OF_EACH


def test_the_web_is_searched_fetched_saved_and_quoted(run, site, monkeypatch):
    monkeypatch.setattr(download, "is_public", lambda address: address == "127.0.0.1")
    url = f"{site.url}/paper"
    steps = in_turn(looking("web_search", query="latency"), looking("web_fetch", path=url), citing(url))
    assert statuses(run("--web", architect_analysis=steps)) == ONE_OF_EACH
    assert [path.partition("?")[0] for path, _ in site.requests] == ["/search", "/paper"]
    (page,) = session_folder().glob("evidence/web/pages/*")
    assert TRUE in page.read_text()


@pytest.mark.parametrize("web", [(), ("--web",)])
def test_a_member_reaches_no_page_without_the_option_nor_a_private_one_with_it(run, provider, site, web):
    url = f"{site.url}/paper"
    outcome = run(*web, architect_analysis=in_turn(looking("web_fetch", path=url), citing(url)))
    assert (site.requests, statuses(outcome)["A1"]) == ([], "POSSIBLE_HALLUCINATION")
    assert ("private address" in provider.sent("analysis", "architect")[1].prompt) == bool(web)
