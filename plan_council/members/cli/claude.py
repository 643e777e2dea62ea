"""Claude Code as a member."""

import json
import os
from pathlib import Path
from typing import Any

from plan_council.core.calls import Call, Completion
from plan_council.core.errors import MemberError
from plan_council.core.seats import expand
from plan_council.members.cli.agent import Agent, Login, failure, json_objects, read_settings, write
from plan_council.members.cli.environment import child_environment
from plan_council.members.cli.process import Exit, Invocation, probe

_KEYS = ("ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN")
_CLOUDS = ("CLAUDE_CODE_USE_BEDROCK", "CLAUDE_CODE_USE_VERTEX", "CLAUDE_CODE_USE_FOUNDRY")
_CARRIED = ("awsAuthRefresh", "awsCredentialExport", "gcpAuthRefresh", "modelOverrides")
_ISOLATION = ["--safe-mode", "--restricted"]  # the second drops every settings file, so we carry over the route


class ClaudeCode(Agent):
    executable = "claude"
    package = "@anthropic-ai/claude-code"
    how_to_log_in = 'run "claude auth login"'
    takes_schema = True

    def sign_in(self) -> tuple[dict[str, str], Login]:
        user = read_settings(Path(os.environ.get("CLAUDE_CONFIG_DIR") or Path.home() / ".claude", "settings.json"))
        configured = {name: str(value) for name, value in user.get("env", {}).items()}
        variables = {**os.environ, **configured}
        self.settings = {name: user[name] for name in _CARRIED if name in user}
        if self.provider.api_key:
            direct = {name: value for name, value in variables.items() if name not in _CLOUDS}
            key = {"ANTHROPIC_API_KEY": expand(self.provider.api_key)}
            return child_environment((), direct) | key, Login("key is set")

        gateway = variables.get("ANTHROPIC_BASE_URL", "").rstrip("/") not in ("", "https://api.anthropic.com")
        helper = {name: user[name] for name in ["apiKeyHelper"] if user.get(name)}
        keyed = bool(helper) or any(configured.get(name) for name in _KEYS)
        # A gateway that has a credential of its own must not be sent the subscription's token.
        if not (gateway and (keyed or variables.get("ANTHROPIC_AUTH_TOKEN"))):
            environment = child_environment(["CLAUDE_CODE_OAUTH_TOKEN"], variables)
            if login := self._stored_login(environment):
                return environment, login
            if not (keyed or (gateway and variables.get("ANTHROPIC_API_KEY"))):
                raise self.not_logged_in()
        self.settings |= helper
        return child_environment(_KEYS, variables), Login("uses your gateway" if gateway else "uses your settings' key")

    def _stored_login(self, environment: dict[str, str]) -> Login | None:
        status = next(json_objects(probe(self.program, [*_ISOLATION, "auth", "status"], environment).stdout), {})
        if "loggedIn" not in status:
            return Login("installed, login unknown", own=False)
        if not status["loggedIn"]:
            return None
        if status.get("authMethod") in ("claude.ai", "oauth_token") and not status.get("apiKeySource"):
            return Login("logged in", subscription=True)
        cloud = status.get("apiProvider", "firstParty")
        return Login("logged in with a key" if cloud == "firstParty" else f"uses {cloud}")

    def invocation(self, call: Call, prompt: str, folder: Path) -> Invocation:
        arguments = [
            *("-p", "--output-format", "json", *_ISOLATION, "--strict-mcp-config", "--disable-slash-commands"),
            *("--tools", "", "--permission-mode", "dontAsk", "--max-turns", "4", "--no-session-persistence"),
            *("--settings", write(folder / "settings.json", self.settings)),
            *("--system-prompt-file", write(folder / "system.md", call.messages[0].content)),
        ]
        if self.provider.model:
            arguments += ["--model", self.provider.model]
        if call.reasoning:
            arguments += ["--effort", "low" if call.reasoning == "off" else call.reasoning]
        if call.schema:
            schema = {key: value for key, value in call.schema.items() if key != "$schema"}
            arguments += ["--json-schema", json.dumps(schema, separators=(",", ":"))]
        switches = {"CLAUDE_CODE_DISABLE_ATTACHMENTS": "1", "CLAUDE_CODE_MAX_RETRIES": "2", "DISABLE_AUTOUPDATER": "1"}
        return Invocation(arguments, self.environment | switches, prompt)

    def completion(self, ended: Exit, call: Call) -> Completion:
        results = [event for event in json_objects(ended.stdout) if event.get("type") == "result"]
        if not results:
            raise failure(ended)
        result = results[-1]
        if result.get("is_error") or ended.code:
            raise MemberError(_reason(result))
        answer, usage, models = result.get("structured_output"), result.get("usage", {}), result.get("modelUsage", {})
        cached = usage.get("cache_read_input_tokens", 0)
        fresh = usage.get("input_tokens", 0) + usage.get("cache_creation_input_tokens", 0)
        return Completion(
            text=result.get("result", "") if answer is None else json.dumps(answer, ensure_ascii=False),
            model=max(models, key=lambda name: models[name].get("outputTokens", 0), default=None),
            cut_off=result.get("stop_reason") == "max_tokens",
            input_tokens=fresh + cached if usage else None,
            cached_tokens=cached,
            output_tokens=usage.get("output_tokens"),
            cost_usd=result.get("total_cost_usd"),
        )


def _reason(result: dict[str, Any]) -> str:
    reason = str(result.get("result") or "; ".join(map(str, result.get("errors", []))) or result.get("subtype"))
    status = str(result.get("api_error_status") or "")
    return reason if status in reason else f"HTTP {status}: {reason}"
