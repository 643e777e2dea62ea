"""The hosts, by the name that `council install` takes."""

from plan_council.ui.hosts import claude, codex, gemini

HOSTS = {host.name: host for host in (claude.HOST, codex.HOST, gemini.HOST)}
