from pathlib import Path

import pytest

from plan_council.core.errors import UsageError
from plan_council.evidence import locate
from plan_council.evidence.locate import find_repository
from tests.support.repos import git, make_repo


@pytest.fixture
def project(tmp_path):
    return make_repo(tmp_path / "project", {"docs/plan.md": "Plan", "src/app.py": ""})


def test_the_plans_repository_comes_before_the_working_directorys(project, tmp_path):
    other = make_repo(tmp_path / "other", {})
    assert find_repository(Path("../project/docs/plan.md"), other, None) == project
    assert find_repository(None, project / "src", None) == project
    assert find_repository(None, tmp_path, None) is None


def test_a_dotfiles_repository_is_never_the_default(project, home):
    make_repo(home, {".claude/plans/plan.md": "Plan"})
    assert find_repository(home / ".claude/plans/plan.md", project, None) == project
    assert find_repository(home / ".claude/plans/plan.md", home, None) is None
    assert find_repository(None, project, home) == home


def test_the_councils_checkout_is_used_only_for_its_own_plans(project, tmp_path, monkeypatch):
    monkeypatch.setattr(locate, "checkout", lambda: project)
    assert find_repository(tmp_path / "plan.md", project, None) is None
    assert find_repository(None, project, None) is None
    assert find_repository(Path("docs/plan.md"), project, None) == project


def test_a_linked_worktree_is_its_own_repository(project, tmp_path):
    git(project, "worktree", "add", "-q", str(tmp_path / "linked"))
    assert find_repository(tmp_path / "linked/docs/plan.md", project, None) == tmp_path / "linked"


def test_a_chosen_folder_is_taken_as_it_is_and_must_exist(project):
    assert find_repository(None, project, Path("src")) == project / "src"
    with pytest.raises(UsageError, match="--repo nowhere is not a folder"):
        find_repository(None, project, Path("nowhere"))
