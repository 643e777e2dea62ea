import os
import shutil
from pathlib import Path

import pytest

from tests.support.loopback import Loopback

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
