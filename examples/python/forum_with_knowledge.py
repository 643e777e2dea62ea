"""Two members of your own debate a question, with the folder notes/ to search."""

from plan_council import Council

council = (
    Council(no_repo=True, max_turns=12)
    .add_member("Operator", focus="Who is woken at night, and why")
    .add_member("Accountant", focus="Cost over three years")
    .add_researcher("Accountant")
    .attach_knowledge("notes")
)
result = council.forum(prompt="Postgres or SQLite for the order service?")

print(result.synthesis.quorum)
for vote in result.votes:
    print(f"{vote.member}: {vote.vote}. {vote.reason}")
