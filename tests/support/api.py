"""Shorthand for testing the API member."""

import asyncio

from plan_council.core.calls import Call, Message
from plan_council.core.errors import MemberError
from plan_council.core.seats import Provider
from plan_council.members.api.member import ApiMember
from tests.support.loopback import Http

SCHEMA = {"type": "object", "properties": {"ok": {"type": "boolean"}}, "required": ["ok"]}
ANSWER = '{"ok": true}'


def call(prompt="Review the plan.", **fields):
    messages = [Message("system", "Answer in JSON."), Message("user", prompt)]
    return Call(**{"messages": messages, "name": "opening", "schema": SCHEMA, "max_tokens": 8000, **fields})


def served_by(server, name="custom", model="m", **fields):
    return Provider(name, "api", model, **{"base_url": server.url, **fields})


def converse(provider, *stages):
    """One member takes each stage's calls at once. Gives every completion or MemberError, in order."""

    async def attempt(member, call):
        try:
            return await member.complete(call)
        except MemberError as error:
            return error

    async def run():
        member, results = ApiMember(provider), []
        for stage in stages:
            results += await asyncio.gather(*(attempt(member, call) for call in stage))
        await member.close()
        return results

    return asyncio.run(run())


def ask(provider, *prompt, **fields):
    [result] = converse(provider, [call(*prompt, **fields)])
    assert not isinstance(result, MemberError), result
    return result


def failure(provider, *prompt, **fields):
    [result] = converse(provider, [call(*prompt, **fields)])
    assert isinstance(result, MemberError), result
    return str(result)


def error(status, message, headers=None, **fields):
    return Http(status, {"error": {"message": message, **fields}}, headers or {})


def in_turn(*replies):
    """A script that gives these replies, and then the last one for ever."""
    left = list(replies)
    return lambda _: left.pop(0) if len(left) > 1 else left[0]
