import argparse
from pathlib import Path

import pytest

from plan_council.core.errors import UsageError
from plan_council.ui.commands import knowledge


@pytest.fixture
def run(capsys):
    Path("notes").mkdir()
    Path("notes/a.md").write_text("Backups run nightly.")
    Path("notes/.env").write_text("A=1")
    Path("b.html").write_text("<p>Restores \x1b[31mfail.</p>")

    def run(*words):
        parser = argparse.ArgumentParser()
        knowledge.configure(parser)
        assert knowledge.main(parser.parse_args(words)) == 0
        return capsys.readouterr()

    return run


def test_add_list_search_and_remove(run):
    added = run("add", "ops", "notes", "b.html")
    assert "ops: 2 documents" in added.out and "(2 added, 0 updated, 0 removed)" in added.out
    assert ".env" in added.err
    assert "(0 added, 0 updated, 0 removed)" in run("add", "ops").out
    assert run("list").out.splitlines()[1:] == [f"  {Path(name).resolve().as_posix()}" for name in ("notes", "b.html")]
    assert "1| Restores  [31mfail." in run("search", "ops", "restore", "(fails)").out
    assert "ops: 1 document," in run("remove", "ops", "b.html").out
    assert run("search", "ops", "restore").out == "No passage matches.\n"
    run("remove", "ops")
    assert "No knowledge bases yet" in run().out


def test_one_bad_source_fails_the_command_but_not_the_others(run):
    with pytest.raises(UsageError, match=r"nope\.md does not exist"):
        run("add", "ops", "nope.md", "notes")
    assert "Backups" in run("search", "ops", "backups").out


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["add", "../up", "notes"], "cannot name a knowledge base"),
        (["add", "ops", "nope.md"], "does not exist"),
        (["add", "ops"], "no knowledge base"),
        (["remove", "notes"], "no knowledge base"),
        (["search", "notes", "x", "-n", "0"], "--limit"),
    ],
)
def test_bad_usage_leaves_no_base(run, words, message):
    with pytest.raises(UsageError, match=message):
        run(*words)
    assert "No knowledge bases yet" in run("list").out


@pytest.mark.parametrize(("removed", "left"), [("notes", "1 document"), ("notes/a.md", "2 documents")])
@pytest.mark.parametrize("added", [("notes", "notes/a.md"), ("notes/a.md", "notes")])
def test_removing_a_source_keeps_what_another_covers(council, added, removed, left):
    Path("notes").mkdir()
    for name in ("a.md", "a.md.txt"):
        Path("notes", name).write_text("Fail over to the replica.")
    for source in added:
        council("knowledge", "add", "ops", source)

    assert council("knowledge", "remove", "ops", removed).out.startswith(f"ops: {left},")
