"""Where annotation's time goes, by the profiler, and what merely moving each stage's data would cost."""

import cProfile
import pstats
import time
from collections import Counter
from collections.abc import Mapping
from pathlib import Path

import numpy as np

import jlink_fast
from benchmarks.report import print_table

# Each stage's functions, none of which calls another's; and a rough count of the least that it must touch:
# bytes in order for each byte of text (a 12-byte token stands for 5), and random reads for each mention.
STAGES = {
    "Tokenise": (("tokenise",), 3.4, 0),
    "Describe new words": (("note_words", "describe_words"), 0, 1),
    "Look up names and definitions": (("find_matches",), 2.4, 3),
    "Propose spans": (("Engine.propose",), 6.0, 2),
    "Find candidates": (("build_lattice",), 0, 10),
    "Score options": (("Engine.score",), 0, 10),
    "Search": (("build_graph", "decide"), 1.0, 0),
    "Build the table": (("report", "tabulate", "batches_of_texts"), 2.0, 2),
}


def print_stages(models: Mapping[str, Path | None], texts: list[str], others: list[str]) -> None:
    columns, mentions = [], 0
    for folder in models.values():
        annotator, profile = jlink_fast.load(folder, types="all"), cProfile.Profile()
        annotator.annotate(others)
        found = profile.runcall(annotator.annotate, texts)
        mentions = mentions or len(found)
        statistics, seconds = pstats.Stats(profile), Counter()
        for (file, _, function), (*_, cumulative, _) in statistics.stats.items():
            seconds[
                f"Engine.{function}"
                if file.endswith("engine.py") and function in ("propose", "score")
                else function
            ] += cumulative
        stages = [sum(seconds[function] for function in functions) for functions, _, _ in STAGES.values()]
        columns.append([1e6 * each / len(texts) for each in (*stages, statistics.total_tt - sum(stages))])
    per_byte, per_read = _memory_costs()
    size = sum(len(text.encode()) for text in texts)
    floors = [
        1e6 * (streamed * size * per_byte + reads * mentions * per_read) / len(texts)
        for _, streamed, reads in STAGES.values()
    ]
    rows = zip([*STAGES, "The rest"], *columns, [*floors, None], strict=True)
    print_table("Microseconds a citation", ["Stage", *models, "Memory floor of the first"], rows)


def _memory_costs() -> tuple[float, float]:
    """Seconds to copy a byte, and to read from a random place in 256 MB with such reads overlapping."""
    memory = np.ones(1 << 25)
    places = np.random.default_rng(0).integers(len(memory), size=1 << 22)
    copy = memory.copy()
    started = time.perf_counter()
    np.copyto(copy, memory)
    copied = time.perf_counter()
    memory.take(places)
    return (copied - started) / memory.nbytes, (time.perf_counter() - copied) / len(places)
