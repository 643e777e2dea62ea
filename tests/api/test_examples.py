"""The examples and the manual's code run as they are written, and pass a strict type check."""

import re
import runpy
import subprocess
import sys

import pytest

from tests.support.council import CHECKOUT, write_config
from tests.support.forum import forum_script

EXAMPLES = CHECKOUT / "examples" / "python"
PRINTED = {
    "review_plan.py": "# Verdict: approve",
    "forum_with_knowledge.py": "Accountant: support. It is enough.",
    "async_with_events.py": "Should we keep events for a year? The architect way.",
}
PRINTED_BY_THE_MANUAL = [
    "# Verdict: approve",
    "The architect way.",
    "Quorum was reached",
    "answered opening",
    "approve",
]


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (CHECKOUT / "docs" / page).read_text(encoding="utf-8"), re.DOTALL)


@pytest.fixture(autouse=True)
def setting(project, provider, monkeypatch):
    provider.script = forum_script()
    monkeypatch.setenv("OPENAI_BASE_URL", provider.url)
    monkeypatch.setenv("OPENAI_API_KEY", "test-key-of-this-user")
    (project / "notes").mkdir()
    (project / "notes" / "load.md").write_text("Peak writes are 40 a second.\n")


@pytest.mark.parametrize("example", sorted(path.name for path in EXAMPLES.glob("*.py")))
def test_example(example, capsys):
    try:
        runpy.run_path(str(EXAMPLES / example), run_name="__main__")
    except SystemExit as ended:
        assert not ended.code
    assert PRINTED[example] in capsys.readouterr().out


def test_the_manual(capsys):
    for block, printed in zip(blocks("python-api.md", "python"), PRINTED_BY_THE_MANUAL, strict=True):
        exec(block, {})
        assert printed in capsys.readouterr().out


def test_the_council_in_the_forums_manual(council, provider):
    write_config(provider.url, extra=blocks("forum.md", "yaml")[0])
    assert council("--council", "pricing", "-p", "Raise prices?", "--json").json["synthesis"]["author"] == "The Editor"


def test_a_type_checker_accepts_them_and_catches_mistakes(tmp_path):
    for number, block in enumerate(blocks("python-api.md", "python")):
        (tmp_path / f"block{number}.py").write_text(block)
    mistakes = ["Council(max_turn=2)", "Council().forum().verdict", "Council().add_member('A', focus=1)"]
    (tmp_path / "wrong.py").write_text("\n".join(["from plan_council import Council", *mistakes]))

    command = [sys.executable, "-m", "mypy", "--follow-imports=silent", EXAMPLES, *tmp_path.glob("*.py")]
    report = subprocess.run(command, cwd=CHECKOUT, capture_output=True, text=True).stdout

    assert re.findall(r"(\w+\.py:\d+): error", report) == ["wrong.py:2", "wrong.py:3", "wrong.py:4"], report
