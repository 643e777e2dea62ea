"""Reviews plan.md against the repository that holds it."""

from plan_council import Council

result = Council().review(file="plan.md")
print(result.text())
raise SystemExit(result.verdict != "approve")
