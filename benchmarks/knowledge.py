"""Times filling, refreshing and searching a base of 10,000 synthetic passages: python benchmarks/knowledge.py"""

import asyncio
import os
import random
import statistics
import string
import tempfile
import time
from itertools import accumulate
from pathlib import Path

from plan_council.evidence.knowledge import bases, open_knowledge
from plan_council.evidence.redaction import Redactor

FILES, PASSAGES_PER_FILE, WORDS_PER_PASSAGE, VOCABULARY = 500, 20, 150, 30_000
HAN = [chr(code) for code in range(0x4E00, 0x4E00 + 3000)]


def seconds(action, *arguments):
    start = time.perf_counter()
    action(*arguments)
    return time.perf_counter() - start


def measure(root, name, letters, lengths, space):
    rng = random.Random(0)
    vocabulary = ["".join(rng.choices(letters, k=rng.choice(lengths))) for _ in range(VOCABULARY)]
    zipf = list(accumulate(1 / rank for rank in range(1, VOCABULARY + 1)))

    def words(count):
        return space.join(rng.choices(vocabulary, cum_weights=zipf, k=count))

    (root / name).mkdir()
    for number in range(FILES):
        text = "\n\n".join(words(WORDS_PER_PASSAGE) for _ in range(PASSAGES_PER_FILE))
        (root / name / f"{number}.md").write_text(text, encoding="utf-8")
    fill = seconds(asyncio.run, bases.add(name, [str(root / name)], Redactor()))
    refresh = seconds(asyncio.run, bases.add(name, [], Redactor()))
    knowledge = open_knowledge([name], Redactor())
    searches = [1000 * seconds(knowledge.search, words(4), 6) for _ in range(200)]
    median, slowest = statistics.median(searches), max(searches)
    print(f"{name}: fill {fill:.1f} s, refresh {refresh:.2f} s, search {median:.0f} ms (slowest {slowest:.0f} ms)")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        os.environ["COUNCIL_HOME"] = folder
        measure(Path(folder), "latin", string.ascii_lowercase, range(3, 10), " ")
        measure(Path(folder), "chinese", HAN, (2, 3, 4), "")
