"""Runs the real command on the example plan."""

import json
import subprocess
import sys
from pathlib import Path

CHECKOUT = Path(__file__).resolve().parents[2]
PLAN = CHECKOUT / "examples" / "plan.md"


def council(*arguments, plan=PLAN):
    """The finished process, and the JSON result that must be all of its stdout."""
    source = ["--file", plan, "--repo", CHECKOUT / "examples" / "shop"]
    command = [sys.executable, CHECKOUT / "main.py", *source, "--json", *arguments]
    done = subprocess.run(command, capture_output=True, encoding="utf-8", check=False)
    assert done.stdout, done.stderr
    return done, json.loads(done.stdout)


def errors(result):
    return [member["error"] for member in result["members"] if member["status"] != "heard"]
