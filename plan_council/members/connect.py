"""The member behind a provider. Each kind is imported late, because its libraries are slow to load."""

from plan_council.core.calls import Member
from plan_council.core.seats import Provider


def connect(provider: Provider) -> Member:
    if provider.kind == "api":
        from plan_council.members.api.member import ApiMember

        return ApiMember(provider)
    if provider.kind == "cli":
        from plan_council.members.cli.member import CliMember

        return CliMember(provider)
    from plan_council.members.embedded import EmbeddedMember

    return EmbeddedMember(provider)
