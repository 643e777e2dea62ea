from pathlib import Path

import pytest
import yaml

CASES = Path(__file__).parents[2] / "cases"
PARTS = ("tuning", "held-out")


def folders(part):
    return sorted(path for path in (CASES / part).iterdir() if path.is_dir())


def load(folder):
    return yaml.safe_load((folder / "case.yaml").read_text(encoding="utf-8"))


@pytest.mark.parametrize("folder", [folder for part in PARTS for folder in folders(part)], ids=lambda path: path.name)
def test_a_case_is_well_formed(folder):
    case = load(folder)
    lines = (folder / "plan.md").read_text(encoding="utf-8").splitlines()
    assert set(case) == {"format", "request", "repository", "flaws"}
    assert case["format"] == 1
    assert case["request"].strip()
    assert (folder / case["repository"] / "AGENTS.md").is_file()
    assert len({flaw["id"] for flaw in case["flaws"]}) == len(case["flaws"])
    for flaw in case["flaws"]:
        types = {name: type(value) for name, value in flaw.items()}
        assert types == {"id": str, "flaw": str, "line": int, "kind": str, "needs_code": bool}
        assert 1 <= flaw["line"] <= len(lines)
        assert lines[flaw["line"] - 1].strip()


@pytest.mark.parametrize("part", PARTS)
def test_the_readme_states_the_counts(part):
    labels = [load(folder)["flaws"] for folder in folders(part)]
    flaws = [flaw for listed in labels for flaw in listed]
    sound = labels.count([])
    need_code = sum(flaw["needs_code"] for flaw in flaws)
    row = f"| {part} | {len(labels) - sound} | {sound} | {len(flaws)} | {need_code} |"
    assert row in (CASES / "README.md").read_text(encoding="utf-8").splitlines()


@pytest.mark.parametrize("part", PARTS)
def test_each_part_uses_every_repository(part):
    used = {Path(load(folder)["repository"]).name for folder in folders(part)}
    assert used == {path.name for path in (CASES / "repos").iterdir() if path.is_dir()}
