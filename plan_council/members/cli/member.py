"""A coding agent's CLI as a member: one run for each call, with no tools, in an empty folder."""

import re
from dataclasses import replace

from plan_council.config.templates import Templates, load_templates
from plan_council.core.calls import Call, Completion
from plan_council.core.errors import EmptyReplyError, MemberError
from plan_council.core.seats import Provider
from plan_council.core.text import clip, one_line
from plan_council.members.cli.agent import Agent
from plan_council.members.cli.agents import open_agent
from plan_council.members.cli.environment import masked
from plan_council.members.cli.process import Exit, run, scratch_folder

_OTHER_VERSION = r"unknown (option|argument|feature|configuration)|unexpected argument|unrecognized|unreadable output"
_NO_LOGIN = r"\b40[13]\b|log ?in\b|logged|authenticat|auth method|api[ _]key|unauthori[sz]ed"
_FIXES = {
    r"(?<!not your )usage limit|hit your .*limit|quota": "wait for the limit to reset, or choose another --model",
    r"\b429\b|rate.?limit": "wait a little, or seat fewer members on it",
    r"\b5\d\d\b|high demand|overloaded": "the vendor is failing: try again later",
    r"effort|thinking.?level": "choose a level that this model takes with --reasoning",
    r"\b404\b|model.*not (found|exist|supported)": "choose another model with --model",
    r"connect|network|fetch failed|sending request": "check the network, the proxy and any sandbox around the council",
}


class CliMember:
    def __init__(self, provider: Provider) -> None:
        self._agent: Agent | str
        try:
            self._agent = open_agent(provider)
        except MemberError as error:
            self._agent = str(error)  # a seat that cannot be used fails by name, at its first call
        self.subscription = isinstance(self._agent, Agent) and self._agent.login.subscription

    async def complete(self, call: Call) -> Completion:
        if isinstance(agent := self._agent, str):
            raise MemberError(agent)
        try:
            with scratch_folder() as folder:
                invocation = agent.invocation(call, _prompt(agent, call), folder)
                try:
                    ended = await run(agent.program, invocation, folder, call.timeout)
                finally:
                    agent.clean_up(folder)
        except TimeoutError:
            raise call.too_slow() from None
        except OSError as error:
            raise MemberError(f"its scratch files cannot be written: {error} (check TMPDIR)") from error
        completion = _read(agent, ended, call)
        return replace(completion, cost_usd=None) if self.subscription else completion

    async def close(self) -> None:
        """Nothing outlives a call."""


def _prompt(agent: Agent, call: Call) -> str:
    system, *turns = call.messages
    return Templates(load_templates()).render(
        "agents/conversation",
        system=None if agent.takes_system else system.content,
        turns=turns,
        schema=None if agent.takes_schema else call.schema,
    )


def _read(agent: Agent, ended: Exit, call: Call) -> Completion:
    try:
        completion = agent.completion(ended, call)
    except MemberError as error:
        reason = str(error)
    except (LookupError, TypeError, AttributeError) as error:
        reason = f"unreadable output: {error!r}"
    else:
        if completion.text.strip() or completion.cut_off:
            return completion
        raise EmptyReplyError(f"the answer was empty ({_fix(agent, '')})")
    reason = clip(one_line(masked(reason, agent.environment)), 400)
    raise MemberError(f"{reason} ({_fix(agent, reason)})")


def _fix(agent: Agent, reason: str) -> str:
    update = {} if agent.provider.command else {_OTHER_VERSION: f'update it with "npm install -g {agent.package}"'}
    fixes = update | _FIXES | {_NO_LOGIN: "check its api_key" if agent.provider.api_key else agent.how_to_log_in}
    found = (fix for pattern, fix in fixes.items() if re.search(pattern, reason, re.IGNORECASE))
    return next(found, 'try it with "council doctor"')
