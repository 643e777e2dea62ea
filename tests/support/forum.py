"""A scripted forum, on the seats of tests/support/council.py."""

from tests.support.council import script

MOTION = "Use SQLite until writes contend."


def speech(says="My point.", **fields):
    return {"says": says, **fields}


AGREEABLE = {
    "research_notes": {"notes": [{"statement": "Writes are rare."}]},
    "opening_position": lambda request: {"position": f"The {request.model} way.", "argument": "It is simple."},
    "speech": speech(motion=MOTION, vote="support", reason="It is enough."),
    "ruling": {"says": "We are done.", "close": True},
    "running_summary": {"summary": "They differ on load."},
    "forum_synthesis": {"conclusion": "SQLite is enough for now.", "agreement": ["Load is low."]},
}


def forum_script(**replies):
    """Everyone moves and supports the same motion, and the moderator closes, unless `replies` say otherwise."""
    return script(**AGREEABLE | replies)
