"""What the trimmed compiler gains over stock Numba, and what each of its parts brings. In CPU seconds."""

import os
import subprocess
import sys
import tempfile

from benchmarks.report import option_parser, print_table

# Statements that undo a part, before any kernel is defined.
PARTS = {
    "Nothing": "",
    "Skipping unused passes": "compiler._UNUSED_PASSES = ()",
    "Remembering types": "compiler._Typing = lambda context: context",
    "Widening arguments": "compiler.widen_arguments = lambda helper: None",
    "Simplifying builtins": "compiler._SimplifyBuiltins.run_pass = lambda *_: False",
    "Indexing from zero": "compiler._IndexFromZero.run_pass = lambda *_: False",
    "Everything: stock Numba": "os.environ['JLINK_COMPILER'] = 'stock'",
}
_TRIAL = """
import os, sys, time
from jlink_fast.runtime import compiler, cores
cores.usable_cores = lambda: 1  # so that no other process compiles
{undo}
import jlink_fast
texts = [text for path in sys.argv[1:] for batch in jlink_fast.read(path) for text in batch["text"].tolist()]
started = time.process_time() * bool(texts)
annotator = jlink_fast.load(types="all")
annotator.annotate(texts or "In mice, aspirin (ASA) eased BRAF V600E melanoma.")
print(time.process_time() - started)
"""


def main() -> None:
    pubmed, rows = (
        option_parser(__doc__).parse_args().data / "pubmed/pubmed21n1298.xml.gz",
        list[list[object]](),
    )
    for name, undo in PARTS.items():
        with tempfile.TemporaryDirectory() as cache:
            first, warm = (_seconds(undo, cache) for _ in range(2))
            rows.append([name, first, warm, min(_seconds(undo, cache, str(pubmed)) for _ in range(3))])
    print_table("The default model", ["Without", "First run", "Warm start", "One PubMed file"], rows)


def _seconds(undo: str, cache: str, *arguments: str) -> float:
    command = [sys.executable, "-c", _TRIAL.format(undo=undo), *arguments]
    return float(
        subprocess.check_output(command, env=os.environ | {"JLINK_CACHE": cache}, stderr=subprocess.DEVNULL)
    )


if __name__ == "__main__":
    main()
