import io
import sys
import zipfile

import pytest

from plan_council.core.errors import UsageError
from plan_council.evidence import documents
from plan_council.evidence.pages import LINE_CHARACTERS
from plan_council.evidence.redaction import Redactor
from tests.support.documents import make_docx, make_pdf


def extract(data, name, content_type=""):
    return documents.extract(data, name, Redactor(), content_type)


def zipped(name, content, method=zipfile.ZIP_DEFLATED):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", method) as archive:
        archive.writestr(name, content)
    return file.getvalue()


def test_pdf_pages_are_marked_and_a_scanned_one_is_named():
    assert extract(make_pdf("First page.", None, "Third page."), "paper.pdf") == (
        "[Page 1]\nFirst page.\n\n[Page 2]\n[No text on this page: it may be a scan.]\n\n[Page 3]\nThird page."
    )


def test_pdf_text_has_no_typesetting_artefacts():
    page = "The \ufb01rst migra-\ntion is well-\nknown, so\xadft and re\xad\npeatable"
    page += " for non-\nEnglish, well-known 64-\nbit x²."
    assert " ".join(extract(make_pdf(page), "paper.pdf").split()) == (
        "[Page 1] The first migration is well-known, soft and repeatable for non-English, well-known 64-bit x²."
    )


def test_docx_keeps_tables_in_order_and_sentences_free_of_marks():
    data = make_docx("The **max_rows** limit is 2 * 5 < 11.", [["Region", "p99"], ["EU", "412 ms"]], "After.")
    assert extract(data, "report.docx") == (
        "The max_rows limit is 2 * 5 < 11.\n\n| Region | p99 |\n| --- | --- |\n| EU | 412 ms |\n\nAfter."
    )


def test_html_keeps_content_and_drops_code_and_menus():
    html = """<title>Guide</title><script>track()</script><nav>Home</nav>
    <p>See <a href="/x">the <b>new</b> docs</a> &amp; 10<sup>3</sup> <code>a_b</code>.</p>"""
    assert extract(html.encode(), "guide.HTML") == "# Guide\n\nSee the new docs & 10^3^ a_b."


def test_a_servers_type_and_charset_outrank_the_name():
    assert extract("<p>設計</p>".encode("shift_jis"), "https://h/a.pdf", "text/html; charset=Shift_JIS") == "設計"
    assert extract(b"<p>source</p>", "https://h/a.html", "text/plain") == "<p>source</p>"
    assert "Found." in extract(make_pdf("Found."), "https://h/get?id=1", "application/octet-stream")
    assert extract(make_docx("Found."), "https://h/get?id=2") == "Found."


def test_markdown_in_utf16_is_kept_as_written():
    assert extract("# Plan\r\n\r\n**Café** opens.".encode("utf-16"), "plan.md") == "# Plan\n\n**Café** opens."


@pytest.mark.parametrize("unit", ["word ", "長い文です。", "x"])
def test_a_line_too_long_for_a_page_is_broken_and_nothing_is_lost(unit):
    text = extract((unit * 3000).encode(), "long.txt")
    assert max(map(len, text.split("\n"))) <= LINE_CHARACTERS
    assert text.replace("\n", "") == unit * 3000
    assert all(line.endswith(unit) for line in text.split("\n"))


@pytest.mark.parametrize(
    ("make", "name", "message"),
    [
        (lambda: make_pdf(None, None), "scan.pdf", "run OCR"),
        (lambda: make_pdf("Text.", password="pw"), "locked.pdf", "locked with a password"),
        (lambda: make_pdf("Text.")[:300], "cut.pdf", "damaged"),
        (lambda: b"", "empty.pdf", "damaged"),
        (lambda: make_pdf(*[""] * 2001), "long.pdf", "2,001 pages"),
        (lambda: make_docx("Text.")[:300], "cut.docx", "damaged"),
        (lambda: zipped("other.txt", "x"), "other.docx", "damaged"),
        (lambda: zipped("word/document.xml", "x", zipfile.ZIP_BZIP2), "bzip.docx", "damaged"),
        (lambda: b"\xd0\xcf\x11\xe0" + bytes(500), "locked.docx", "password"),
        (lambda: zipped("word/document.xml", " " * 11_000_000), "bomb.docx", "limit of 10 MB"),
        (lambda: b"\x89PNG\r\n\x1a\n" + bytes(range(256)) * 9, "photo.png", "is not text"),
        (lambda: b" \n", "blank.md", "holds no text"),
        (lambda: b"<div>" * 2000 + b"x", "deep.html", "nested too deeply"),
        (lambda: '<ol start="²"><li>x'.encode(), "odd.html", "malformed"),
        (lambda: b"x" * 5_000_001, "big.html", "limit of 5 MB"),
    ],
)
def test_an_unreadable_document_is_named_with_its_fix(make, name, message):
    with pytest.raises(UsageError, match=f"{name}.*{message}"):
        extract(make(), name)


def test_an_oversized_file_is_refused(tmp_path):
    with (tmp_path / "huge.pdf").open("wb") as file:
        file.truncate(documents.MAX_BYTES + 1)
    with pytest.raises(UsageError, match="limit of 25 MB"):
        documents.read_file(tmp_path / "huge.pdf")


def test_a_missing_library_names_the_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "pypdfium2", None)
    with pytest.raises(UsageError, match='"docs" extra'):
        extract(b"%PDF-1.4", "paper.pdf")
