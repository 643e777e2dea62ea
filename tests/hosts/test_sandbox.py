import socket
import sys

import pytest

from plan_council.api.sandbox import check_sandbox
from plan_council.core.errors import UsageError


@pytest.fixture(autouse=True)
def in_codex(home, monkeypatch):
    monkeypatch.setenv("CODEX_SANDBOX_NETWORK_DISABLED", "1")


def test_the_variable_alone_stops_nothing(review):
    assert review().json["verdict"] == "approve"


def test_no_network_fails_before_any_call(review, provider, monkeypatch):
    def forbidden(*_):
        raise PermissionError

    monkeypatch.setattr(socket, "create_server", forbidden)
    outcome = review()
    assert outcome.code == 2 and "council install codex" in outcome.err and not provider.requests
    monkeypatch.delenv("CODEX_SANDBOX_NETWORK_DISABLED")
    assert review().code == 0


def test_no_place_for_sessions(home, monkeypatch):
    (home / "file").touch()
    monkeypatch.setenv("COUNCIL_HOME", str(home / "file"))
    with pytest.raises(UsageError, match="blocks writing"):
        check_sandbox()


@pytest.mark.parametrize("option", ["--personas", "--personas=x", "-o", "-sox", "--output-dir", "--web", "--evidence"])
def test_the_rule_lets_out_only_a_plain_review(council, monkeypatch, option):
    monkeypatch.setattr(sys, "argv", ["council", "--file", "plan.md", option])
    check_sandbox()
    council("install", "codex")
    with pytest.raises(UsageError, match="needs the user's approval"):
        check_sandbox()
    monkeypatch.setattr(sys, "argv", ["council", option, "--file", "plan.md"])
    check_sandbox()
