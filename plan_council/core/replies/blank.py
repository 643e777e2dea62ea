"""Without a schema, models spell "nothing" in several ways."""

import re

from pydantic import BeforeValidator

_NOTHING = re.compile(r"\W*(null|none|n/a|no (new )?motion|no (critical )?flaws?)?\W*", re.IGNORECASE)


def is_blank(value: object) -> bool:
    return _NOTHING.fullmatch(str(value)[:100]) is not None


Blank = BeforeValidator(lambda value: None if is_blank(value) else value)
