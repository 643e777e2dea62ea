import io
import os
import shutil
import sys
from pathlib import Path

import pytest

from plan_council.ui.cli import main
from tests.support.council import FILES, PLAN, Outcome, script, write_config
from tests.support.loopback import Loopback
from tests.support.repos import make_repo

GIT = shutil.which("git")
KEPT_VARIABLES = ("SYSTEMROOT", "TMPDIR", "TEMP", "TMP", "PYTEST_CURRENT_TEST")


@pytest.fixture(autouse=True)
def home(tmp_path_factory, monkeypatch):
    """An empty HOME, no inherited variable, and only git on PATH: no test can find a real agent or key."""
    root = tmp_path_factory.mktemp("machine")
    for folder in ("home", "bin", "work"):
        (root / folder).mkdir()
    (root / "bin" / Path(GIT).name).symlink_to(GIT)
    for name in set(os.environ) - set(KEPT_VARIABLES):
        monkeypatch.delenv(name)
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(root / "home"))
    monkeypatch.setenv("PATH", str(root / "bin"))
    monkeypatch.setenv("COUNCIL_HOME", str(root / "home" / "council"))
    monkeypatch.setenv("LANG", "C.UTF-8")
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    monkeypatch.chdir(root / "work")
    return root / "home"


@pytest.fixture
def provider():
    with Loopback() as server:
        yield server


@pytest.fixture
def council(capsys, monkeypatch):
    """Runs the command in this process."""

    def run(*arguments, stdin=b""):
        data = stdin.encode() if isinstance(stdin, str) else stdin
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(data)))
        capsys.readouterr()
        code = main([str(argument) for argument in arguments])
        return Outcome(code, *capsys.readouterr())

    return run


@pytest.fixture
def project(provider):
    """The working directory as a repository with plan.md, and a council of three agreeable seats on loopback."""
    write_config(provider.url)
    provider.script = script()
    return make_repo(Path.cwd(), {**FILES, "plan.md": PLAN})


@pytest.fixture
def review(council, project):
    return lambda *arguments: council("--file", "plan.md", "--json", *arguments)
