"""The API member against a real Ollama, which is installed from conda-forge unless it is on PATH."""

import json
import os
import shutil
import socket
import subprocess
import sys
import time
from pathlib import Path

import pytest

from plan_council.core.calls import Message
from plan_council.core.seats import TRIAL_MODEL, Provider
from tests.support.api import SCHEMA, ask, call, converse, failure

pytestmark = pytest.mark.ollama

PACKAGE = "ollama=0.24.*=cpu*"
PREFIX = Path(__file__).resolve().parents[2] / ".tools" / "ollama"
MODEL = "smollm2-135m"
LINE = "Add a column to the orders table, then fill it in batches of five hundred rows.\n"
SHORT = {"schema": {**SCHEMA, "additionalProperties": False}, "max_tokens": 40, "temperature": 0}
DOWNLOAD = """
import sys, huggingface_hub
huggingface_hub.snapshot_download(sys.argv[1], local_dir=sys.argv[2], allow_patterns=sys.argv[3:])
"""


def installed():
    if program := shutil.which("ollama") or shutil.which("ollama", path=PREFIX / "bin"):
        return program
    conda = shutil.which("micromamba") or shutil.which("conda")
    assert conda, "These tests need ollama, micromamba or conda on PATH."
    subprocess.run(
        [conda, "create", "-y", "-p", PREFIX, "--override-channels", "-c", "conda-forge", PACKAGE], check=True
    )
    return PREFIX / "bin" / "ollama"


def wait_for(server, port):
    while server.poll() is None:
        with socket.socket() as probe:
            if probe.connect_ex(("127.0.0.1", port)) == 0:
                return
        time.sleep(0.1)
    pytest.fail("Ollama stopped before it listened.")


@pytest.fixture(scope="module")
def url(tmp_path_factory):
    """Set up before any test's environment is wiped, so downloads see the machine's settings."""
    program, home = installed(), tmp_path_factory.mktemp("ollama")
    weights = PREFIX.with_name("ollama-weights")
    subprocess.run([sys.executable, "-c", DOWNLOAD, TRIAL_MODEL, weights, "*.json", "*.safetensors"], check=True)
    (home / "Modelfile").write_text(f"FROM {weights}\n")
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    settings = {"OLLAMA_HOST": f"127.0.0.1:{port}", "OLLAMA_NO_CLOUD": "1", "OLLAMA_CONTEXT_LENGTH": "2048"}
    environment = {"PATH": os.defpath, "HOME": str(home), "USERPROFILE": str(home), **settings}
    with subprocess.Popen([program, "serve"], env=environment) as server:
        try:
            wait_for(server, port)
            subprocess.run([program, "create", MODEL], cwd=home, env=environment, check=True)
            yield f"http://127.0.0.1:{port}/v1"
        finally:
            server.terminate()


@pytest.fixture
def ollama(url):
    return Provider("ollama", "api", MODEL, url)


def test_seats_that_share_a_cached_prompt_are_all_heard(ollama):
    replies = converse(ollama, [call(LINE * 50, **SHORT)] * 3)
    assert [json.loads(reply.text).keys() for reply in replies] == [{"ok"}] * 3
    assert all(reply.input_tokens > 800 for reply in replies)


def test_a_model_that_cannot_think_is_asked_without(ollama):
    assert "reasoning_effort" in ask(ollama, reasoning="high", **SHORT).notices[0]


def test_running_out_of_room_is_marked(ollama):
    assert ask(ollama, **{**SHORT, "max_tokens": 2}).cut_off


@pytest.mark.parametrize("lines", [125, 400])
def test_a_prompt_beyond_the_window_is_noticed(ollama, lines):
    assert "OLLAMA_CONTEXT_LENGTH" in failure(ollama, LINE * lines, **SHORT)


def test_a_plan_dropped_from_a_conversation_is_noticed(ollama):
    turns = [("system", "Answer in JSON."), ("user", LINE * 200), ("assistant", "{}"), ("user", "Once more.")]
    assert "OLLAMA_CONTEXT_LENGTH" in failure(ollama, messages=[Message(*turn) for turn in turns], **SHORT)


def test_a_missing_model_says_how_to_get_it(url):
    assert "ollama pull absent" in failure(Provider("ollama", "api", "absent", url))
