import json
import os
import subprocess
import sys

import pytest

from plan_council.config.providers import known_providers, resolve_provider
from plan_council.members.discovery import availability, default_ollama_model, discover, survey
from tests.support.agent_fakes import Fake


@pytest.fixture
def pull(tmp_path, monkeypatch):
    monkeypatch.setenv("OLLAMA_MODELS", str(tmp_path))
    (tmp_path / "blobs").mkdir()

    def pull(path, family="llama", weights=True, when=1):
        (tmp_path / "blobs" / f"sha256-{family}").write_text(json.dumps({"model_family": family}))
        manifest = tmp_path / "manifests" / path
        manifest.parent.mkdir(parents=True)
        layers = [{"mediaType": "application/vnd.ollama.image.model"}] if weights else []
        manifest.write_text(json.dumps({"config": {"digest": f"sha256:{family}"}, "layers": layers}))
        os.utime(manifest, (when, when))

    return pull


def test_each_kind_of_provider_outranks_the_one_before(pull, monkeypatch):
    Fake("ollama")
    assert discover().trial
    pull("registry.ollama.ai/library/qwen3/8b")
    assert discover().label == "ollama:qwen3:8b"
    monkeypatch.setenv("XAI_API_KEY", "made-up")
    assert discover().name == "xai"
    monkeypatch.setenv("OPENAI_API_KEY", "made-up")
    Fake("claude", logged_in=False)
    assert (discover().name, discover().api_key) == ("openai", "$OPENAI_API_KEY")
    Fake("codex")
    assert discover().name == "codex"
    Fake("claude")
    assert discover().label == "claude-code:sonnet"
    monkeypatch.setenv("CODEX_THREAD_ID", "1")
    assert discover().name == "codex"
    assert discover(host="claude-code").name == "claude-code"


def test_a_host_that_runs_on_a_key_keeps_the_plan_with_its_vendor(monkeypatch):
    Fake("claude", logged_in=False)
    Fake("codex")
    monkeypatch.setenv("ANTHROPIC_API_KEY", "made-up")
    assert discover().name == "codex"
    assert discover(host="claude-code").name == "anthropic"


def test_a_cli_with_no_login_of_its_own_is_chosen_only_as_the_host(monkeypatch):
    Fake("gemini", logged_in=False)
    monkeypatch.setenv("GEMINI_API_KEY", "made-up")
    assert discover().name == "google"
    assert discover(host="gemini-cli").name == "gemini-cli"


def test_survey_gives_every_state_without_calling_a_model(monkeypatch):
    fakes = [Fake("claude"), Fake("codex", logged_in=False)]
    monkeypatch.setenv("GROQ_API_KEY", "made-up")
    found = {entry.provider.name: (entry.ready, entry.state.partition(" (")[0]) for entry in survey()}
    assert list(found) == list(known_providers())
    assert found["claude-code"] == (True, "logged in")
    assert found["codex"] == (False, "not logged in")
    assert found["opencode"] == found["ollama"] == (False, "not installed")
    assert found["groq"] == (True, "key is set")
    assert found["xai"] == (False, "XAI_API_KEY is not set")
    assert [fake.run for fake in fakes] == [None, None]


def test_a_command_is_ready_once_it_is_installed():
    provider = resolve_provider({"command": ["mine"]})
    assert not availability(provider).ready
    Fake("mine")
    assert availability(provider).ready


def test_the_default_ollama_model_is_the_newest_that_chats_on_this_machine(pull, tmp_path):
    pull("registry.ollama.ai/library/all-minilm/latest", family="bert", when=9)
    pull("registry.ollama.ai/library/qwen3-embedding/latest", when=9)
    pull("registry.ollama.ai/library/gpt-oss/120b-cloud", weights=False, when=9)
    (tmp_path / "manifests/registry.ollama.ai/library/gpt-oss/torn").write_text("{")
    assert default_ollama_model() is None
    pull("registry.ollama.ai/library/qwen3/8b", when=1)
    pull("hf.co/team/coder/Q4", when=2)
    assert default_ollama_model() == "hf.co/team/coder:Q4"


def test_discovery_loads_no_heavy_library_and_opens_no_socket(request, pull):
    source = (
        "import sys; sys.addaudithook(lambda event, _: event == 'socket.connect' and sys.exit('connected'))\n"
        "from plan_council.members.discovery import discover; discover()\n"
        "assert not {'openai', 'pydantic', 'jinja2', 'mistralrs'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", source], cwd=request.config.rootpath, check=True)


def test_a_fault_in_the_calling_agent_does_not_move_the_bill_to_a_key(home, monkeypatch):
    Fake("claude")
    monkeypatch.setenv("ANTHROPIC_API_KEY", "made-up")
    (home / ".claude").mkdir(exist_ok=True)
    (home / ".claude" / "settings.json").write_text("[1]")
    chosen = discover(host="claude-code")
    assert chosen.name == "claude-code" and "repair that file" in availability(chosen).state
