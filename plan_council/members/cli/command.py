"""Any program that reads a prompt on stdin and prints its answer."""

from pathlib import Path

from plan_council.core.calls import Call, Completion
from plan_council.core.seats import VARIABLE
from plan_council.members.cli.agent import Agent, Login, failure
from plan_council.members.cli.environment import child_environment
from plan_council.members.cli.process import Exit, Invocation


class Command(Agent):
    how_to_log_in = "sign it in, or pass it a vendor's key with api_key: $NAME"
    takes_system = False

    def sign_in(self) -> tuple[dict[str, str], Login]:
        named = [braced or bare for braced, bare in VARIABLE.findall(self.provider.api_key or "")]
        return child_environment(named), Login("installed")

    def invocation(self, call: Call, prompt: str, folder: Path) -> Invocation:
        return Invocation(list(self.provider.command[1:]), self.environment, prompt)

    def completion(self, ended: Exit, call: Call) -> Completion:
        if ended.code:
            raise failure(ended)
        return Completion(ended.stdout.strip(), self.provider.model)
