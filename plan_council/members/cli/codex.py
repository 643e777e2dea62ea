"""Codex as a member."""

import json
import os
import re
import tomllib
from pathlib import Path
from typing import Any

from plan_council.core.calls import Call, Completion
from plan_council.core.errors import MemberError
from plan_council.core.seats import expand
from plan_council.members.cli.agent import Agent, Login, failure, json_objects, read_settings, status_failure, write
from plan_council.members.cli.environment import child_environment
from plan_council.members.cli.process import Exit, Invocation, probe

# What --ignore-user-config drops that says where requests go, and where the login is kept.
_CARRIED = (
    *("model", "model_provider", "model_catalog_json", "openai_base_url", "chatgpt_base_url", "analytics"),
    *("cli_auth_credentials_store", "forced_login_method", "forced_chatgpt_workspace_id"),
)
_CARRIED_FEATURES = ("secret_auth_storage", "respect_system_proxy")
# Set as config, because an older Codex stops at a name that --disable does not know.
_FEATURES_OFF = (
    *("hooks", "plugins", "apps", "shell_tool", "shell_snapshot", "view_image", "image_generation", "browser_use"),
    *("computer_use", "goals", "sleep_tool", "skill_mcp_dependency_install", "unbounded_connection_retries"),
)
_ISOLATION = {
    "approval_policy": "never",
    "web_search": "disabled",
    "agents.enabled": False,
    "skills.include_instructions": False,
    "project_doc_max_bytes": 0,
    **{f"features.{name}": False for name in _FEATURES_OFF},
}
_JOINER = "\u2060"  # invisible; after a "$" it keeps Codex from pasting in the skill of that name


class Codex(Agent):
    executable = "codex"
    package = "@openai/codex"
    how_to_log_in = 'run "codex login"'
    takes_schema = True

    def sign_in(self) -> tuple[dict[str, str], Login]:
        user = _user_config()
        self.config = {name: user[name] for name in _CARRIED if name in user}
        self.config |= {f"features.{k}": v for k, v in user.get("features", {}).items() if k in _CARRIED_FEATURES}
        name = user.get("model_provider", "openai")
        route, secrets = _without_secrets(user.get("model_providers", {}).get(name, {}))
        if route:
            self.config["model_providers"] = {name: route}
        _refuse_secret_addresses(self.config, route)
        needed = [route.get("env_key", ""), *route.get("env_http_headers", {}).values()]
        environment = child_environment(needed) | secrets
        on_login = name == "openai" or (route.get("requires_openai_auth") and "env_key" not in route)
        if self.provider.api_key:
            variable = "CODEX_API_KEY" if on_login else route.setdefault("env_key", "CODEX_API_KEY")
            return environment | {variable: expand(self.provider.api_key)}, Login("key is set")
        if not on_login:
            return environment, Login(f"uses your provider {name}")
        status = probe(self.program, ["login", "status"], environment)
        said = status.stdout + status.stderr
        if status.code == 0:
            subscription = "ChatGPT" in said
            return environment, Login("logged in" if subscription else "logged in with a key", subscription)
        if "Not logged in" not in said:
            raise status_failure(status, environment)
        if (route or "openai_base_url" in user) and (key := os.environ.get("CODEX_API_KEY")):
            return environment | {"CODEX_API_KEY": key}, Login("uses your gateway")
        raise self.not_logged_in()

    def invocation(self, call: Call, prompt: str, folder: Path) -> Invocation:
        config = self.config | _ISOLATION
        config["model_instructions_file"] = write(folder / "system.md", call.messages[0].content)
        # Left alone, its models review at low effort.
        config["model_reasoning_effort"] = "low" if call.reasoning == "off" else call.reasoning or "medium"
        arguments = ["exec", "--json", "--skip-git-repo-check", "--ephemeral", "--ignore-user-config"]
        arguments += ["--ignore-rules", "-s", "read-only"]
        arguments += [part for key, value in config.items() for part in ("-c", f"{key}={_toml(value)}")]
        if self.provider.model:
            arguments += ["-m", self.provider.model]
        if call.schema:
            arguments += ["--output-schema", write(folder / "schema.json", call.schema)]
        return Invocation([*arguments, "-"], self.environment, re.sub(r"\$(?=[\w:-])", "$" + _JOINER, prompt))

    def completion(self, ended: Exit, call: Call) -> Completion:
        events = list(json_objects(ended.stdout))
        last = {event.get("type"): event for event in events}
        if "turn.failed" in last:
            raise MemberError(last["turn.failed"]["error"]["message"])
        if ended.code or "turn.completed" not in last:
            raise failure(ended)
        items = [event["item"] for event in events if event.get("type") == "item.completed"]
        text = next((item["text"] for item in reversed(items) if item.get("type") == "agent_message"), "")
        usage = last["turn.completed"].get("usage", {})
        return Completion(
            text=re.sub(rf"(?<=\$)({_JOINER}|\\u2060)", "", text),
            model=self.provider.model or self.config.get("model"),
            input_tokens=usage.get("input_tokens"),
            cached_tokens=usage.get("cached_input_tokens", 0),
            output_tokens=usage.get("output_tokens"),
        )


def _user_config() -> dict[str, Any]:
    path = Path(os.environ.get("CODEX_HOME") or Path.home() / ".codex", "config.toml")
    config = read_settings(path, tomllib.loads)
    return {**config, **config.get("profiles", {}).get(config.get("profile"), {})}


def _without_secrets(written: dict[str, Any]) -> tuple[dict[str, Any], dict[str, str]]:
    """The provider's table goes on the command line, which others can see: its secrets go by variable."""
    route, secrets = dict(written), {}
    if (token := route.pop("experimental_bearer_token", None)) and "env_key" not in route:
        route["env_key"], secrets["COUNCIL_GATEWAY_KEY"] = "COUNCIL_GATEWAY_KEY", token
    for number, (header, value) in enumerate(route.pop("http_headers", {}).items()):
        secrets[variable := f"COUNCIL_HEADER_{number}"] = value
        route["env_http_headers"] = {header: variable, **route.get("env_http_headers", {})}
    return route, secrets


def _refuse_secret_addresses(config: dict[str, Any], route: dict[str, Any]) -> None:
    addresses = f"{config.get('openai_base_url')} {route.get('base_url')}"
    parameters = " ".join([*route.get("query_params", {}), *re.findall(r"[?&]([^=]+)", addresses)])
    if re.search(r"//[^/\s]*@", addresses) or re.search("key|token|secret|sig|code|auth", parameters, re.IGNORECASE):
        raise MemberError("the address in Codex's config.toml holds a secret (move it to env_key or http_headers)")


def _toml(value: object) -> str:
    if isinstance(value, dict):
        return "{" + ",".join(f"{_toml(key)}={_toml(item)}" for key, item in value.items()) + "}"
    return json.dumps(value, ensure_ascii=False)
