"""Session fixtures run before a test's environment is wiped, so their downloads see the machine's settings."""

import os
import shutil
import socket
import subprocess
import sys
import time
from pathlib import Path

import pytest

from plan_council.core.seats import TRIAL_MODEL
from plan_council.members.embedded_worker import MODEL_FILES
from tests.real_models.council import CHECKOUT

OLLAMA_VERSION = "0.24.0"
DOWNLOAD = """
import sys, huggingface_hub
print(huggingface_hub.snapshot_download(sys.argv[1], allow_patterns=sys.argv[2:], ignore_patterns="*/*"))
"""


@pytest.fixture(scope="session")
def trial_folder():
    """The trial model, in the machine's own Hugging Face cache."""
    printed = subprocess.check_output([sys.executable, "-c", DOWNLOAD, TRIAL_MODEL, *MODEL_FILES], text=True)
    return Path(printed.strip())


@pytest.fixture(scope="session")
def ollama_program():
    prefix = CHECKOUT / ".tools" / f"ollama-{OLLAMA_VERSION}"
    if not shutil.which("ollama", path=prefix / "bin"):
        assert shutil.which("micromamba"), "Installing Ollama needs micromamba on PATH."
        source = ["--override-channels", "-c", "conda-forge", f"ollama={OLLAMA_VERSION}=cpu*"]
        subprocess.run(["micromamba", "create", "-y", "-p", prefix, *source], check=True)
    return shutil.which("ollama", path=prefix / "bin")


@pytest.fixture(scope="session")
def ollama_url(ollama_program, trial_folder, tmp_path_factory):
    """A server with a window of 2,048 tokens. It has the trial model as "smollm2-135m", and again as "small"."""
    home = tmp_path_factory.mktemp("ollama")
    shutil.copytree(trial_folder, home / "weights")  # real files in place of the cache's links
    (home / "Modelfile").write_text("FROM ./weights\nPARAMETER seed 1\nPARAMETER num_thread 1\n")
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    settings = {"OLLAMA_HOST": f"127.0.0.1:{port}", "OLLAMA_NO_CLOUD": "1", "OLLAMA_CONTEXT_LENGTH": "2048"}
    environment = {"PATH": os.defpath, "HOME": str(home), "USERPROFILE": str(home), **settings}
    with subprocess.Popen([ollama_program, "serve"], env=environment) as server:
        try:
            wait_for(server, port)
            for arguments in (["create", "smollm2-135m"], ["cp", "smollm2-135m", "small"]):
                subprocess.run([ollama_program, *arguments], cwd=home, env=environment, check=True)
            yield f"http://127.0.0.1:{port}/v1"
        finally:
            server.terminate()


def wait_for(server, port):
    while server.poll() is None:
        with socket.socket() as probe:
            if probe.connect_ex(("127.0.0.1", port)) == 0:
                return
        time.sleep(0.1)
    pytest.fail("Ollama stopped before it listened.")
