"""Gemini CLI as a member."""

import os
import re
import shutil
from contextlib import suppress
from pathlib import Path
from typing import Any

from plan_council.core.calls import Call, Completion
from plan_council.core.errors import MemberError
from plan_council.core.seats import expand
from plan_council.members.cli.agent import Agent, Login, failure, json_objects, read_settings, write
from plan_council.members.cli.environment import child_environment
from plan_council.members.cli.process import Exit, Invocation

# Its plan mode is not read-only when headless, so a policy takes the tools away. One that only sets a heading stays,
# because with none it sends an empty declaration, which Vertex refuses.
_POLICY = """
[[rule]]
toolName = "*"
decision = "deny"
priority = 998

[[rule]]
toolName = "update_topic"
decision = "allow"
priority = 999
"""
_LOGIN, _KEY, _VERTEX = "oauth-personal", "gemini-api-key", "vertex-ai"
_METHODS = {"GOOGLE_GENAI_USE_GCA": _LOGIN, "GOOGLE_GENAI_USE_VERTEXAI": _VERTEX}
_LEVELS = {"off": "LOW", "low": "LOW", "medium": "MEDIUM"}


class GeminiCli(Agent):
    executable = "gemini"
    package = "@google/gemini-cli"
    how_to_log_in = 'run "gemini" and sign in, or set GEMINI_API_KEY'

    def sign_in(self) -> tuple[dict[str, str], Login]:
        """It has no status command, so this goes by the method that its settings select."""
        self.home = Path(os.environ.get("GEMINI_CLI_HOME") or Path.home(), ".gemini")
        user = read_settings(self.home / "settings.json")
        self.model = self.provider.model or os.environ.get("GEMINI_MODEL") or user.get("model", {}).get("name")
        self.dotenv = next((path for path in (self.home / ".env", self.home.parent / ".env") if path.is_file()), None)
        self.method = user.get("security", {}).get("auth", {}).get("selectedType")
        self.method = self.method or next((m for name, m in _METHODS.items() if os.environ.get(name) == "true"), None)
        if self.provider.api_key:
            self.method = _KEY
            return child_environment() | {"GEMINI_API_KEY": expand(self.provider.api_key)}, Login("key is set")
        if self.method == _LOGIN:
            # Google serves this login only to licences, which name a project. A personal one lingers, and fails.
            licensed = bool(os.environ.get("GOOGLE_CLOUD_PROJECT"))
            return child_environment(), Login("logged in" if licensed else "logged in, licence unknown", True, licensed)
        environment = child_environment(["GEMINI_API_KEY", "GOOGLE_API_KEY"])
        if self.method:
            return environment, Login(f"uses {self.method}")
        if os.environ.get("GEMINI_API_KEY"):
            self.method = _KEY
            return environment, Login("uses GEMINI_API_KEY", own=False)
        if self.dotenv:
            return environment, Login("installed, login unknown", own=False)
        raise self.not_logged_in()

    def invocation(self, call: Call, prompt: str, folder: Path) -> Invocation:
        write(folder / ".gemini" / "settings.json", self._settings(call))
        # It loads the nearest .env above the folder: make that the user's own, or an empty one.
        dotenv = write(folder / ".gemini" / ".env", "")
        if self.dotenv:
            shutil.copyfile(self.dotenv, dotenv)
        arguments = ["-o", "json", "-e", "none", "--allowed-mcp-server-names", "none", "--approval-mode", "default"]
        arguments += ["--policy", write(folder / "policy.toml", _POLICY), "-m", self.model or "pro"]
        switches = {
            "GEMINI_SYSTEM_MD": write(folder / "system.md", call.messages[0].content),
            "GEMINI_CLI_TRUST_WORKSPACE": "true",  # or it ignores the folder's settings, and runs the user's hooks
            "GEMINI_CLI_NO_RELAUNCH": "true",
            "NO_BROWSER": "true",
        }
        return Invocation(arguments, self.environment | switches, prompt.replace("@", "\\@"))

    def clean_up(self, folder: Path) -> None:
        """It keeps a copy of every chat, filed under the folder that it ran in."""
        for record in [*self.home.glob("tmp/council-*"), *self.home.glob("history/council-*")]:
            with suppress(OSError, ValueError):  # another seat may be removing its own
                if Path((record / ".project_root").read_text(encoding="utf-8").strip()) == folder:
                    shutil.rmtree(record)

    def _settings(self, call: Call) -> dict[str, Any]:
        settings: dict[str, Any] = {
            "hooksConfig": {"enabled": False},
            "skills": {"enabled": False},
            "ide": {"enabled": False},
            "general": {"maxAttempts": 2, "enableAutoUpdate": False, "topicUpdateNarration": True},
            "tools": {"sandbox": False, "discoveryCommand": ""},
            "mcp": {"serverCommand": ""},
            "context": {"includeDirectoryTree": False, "memoryBoundaryMarkers": []},
            "model": {"requestTimeoutMs": int(call.timeout * 1000)},
            "billing": {"overageStrategy": "never"},
        }
        if self.method:
            settings["security"] = {"auth": {"selectedType": self.method}}
        if call.reasoning:
            thinking = {"thinkingConfig": {"thinkingLevel": _LEVELS.get(call.reasoning, "HIGH")}}
            override = {"match": {"model": "chat-base-3"}, "modelConfig": {"generateContentConfig": thinking}}
            settings["modelConfigs"] = {"customOverrides": [override]}
        return settings

    def completion(self, ended: Exit, call: Call) -> Completion:
        envelopes = [*json_objects(ended.stderr), *json_objects(ended.stdout)]
        if error := next((envelope["error"] for envelope in reversed(envelopes) if "error" in envelope), None):
            status = f"HTTP {error['code']}: " if error.get("code") in range(400, 600) else ""
            raise MemberError(f"{status}{error.get('message')}")
        if ended.code or not envelopes or "response" not in envelopes[-1]:
            raise failure(ended)
        used = {name: model["tokens"] for name, model in envelopes[-1].get("stats", {}).get("models", {}).items()}

        def total(*kinds: str) -> int:
            return sum(tokens.get(kind, 0) for tokens in used.values() for kind in kinds)

        return Completion(
            # Quotes come back with the backslash that kept "@path" from pulling in a file, doubled inside JSON.
            text=re.sub(r"\\\\?@" if call.schema else r"\\@", "@", envelopes[-1]["response"]),
            model=max(used, key=lambda name: used[name].get("candidates", 0), default=None),
            input_tokens=total("prompt") if used else None,
            cached_tokens=total("cached"),
            output_tokens=total("candidates", "thoughts") if used else None,
        )
