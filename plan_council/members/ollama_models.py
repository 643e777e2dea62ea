"""The models that Ollama has pulled, read from its folder so that no server is contacted."""

import json
import os
from contextlib import suppress
from pathlib import Path

_SERVICE_FOLDER = Path("/usr/share/ollama/.ollama/models")  # where the Linux installer's service keeps them


def chat_models() -> list[str]:
    """Their names, newest first. Embedding models cannot chat, and cloud models would send the plan away."""
    chosen = os.environ.get("OLLAMA_MODELS")
    found: dict[str, float] = {}
    for folder in [Path(chosen)] if chosen else [Path.home() / ".ollama" / "models", _SERVICE_FOLDER]:
        with suppress(OSError):
            for manifest in (folder / "manifests").glob("*/*/*/*"):
                if _can_chat(folder, manifest):
                    found[_name(manifest)] = manifest.stat().st_mtime
    return sorted(found, key=found.__getitem__, reverse=True)


def _can_chat(folder: Path, manifest: Path) -> bool:
    try:
        content = json.loads(manifest.read_bytes())
        has_weights = any(layer["mediaType"].endswith((".model", ".tensor")) for layer in content["layers"])
        config = json.loads((folder / "blobs" / content["config"]["digest"].replace(":", "-")).read_bytes())
    except (OSError, ValueError, LookupError, TypeError):
        return False
    described = f"{manifest.parent.name} {config.get('model_family')}".lower()
    return has_weights and "embed" not in described and "bert" not in described


def _name(manifest: Path) -> str:
    host, namespace, model, tag = manifest.parts[-4:]
    return f"{host}/{namespace}/{model}:{tag}".removeprefix("registry.ollama.ai/").removeprefix("library/")
