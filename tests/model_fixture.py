"""Writes `tests/data/model-v1` and the rows that it gives: `python tests/model_fixture.py`.

Once format 1 is released both must stay as they are, since they stand for the models that users have.
"""

import json
import shutil
import tempfile
from pathlib import Path

from world import CLUES, UNSEEN_NAMESAKES, marked_clue, plain, train_world

import jlink_fast

FOLDER = Path(__file__).parent / "data" / "model-v1"
EXPECTED = FOLDER.with_name("model-v1.jsonl")
TEXTS = [
    "In naïve 𝛼 cells, 5‑fluorouracil caused anaemia and atrial fibrilation.",
    "The patient took zorbamycin for renal cancer.",
    "We studied pulmonary embolism (PE) in adults. PE was common.",
    "We saw ovarian and lung cancer after caffeine was given.",
    "Levels of IL-6 rose in mouse and human.",
    "We cloned zebrafish Pten last year.",
    "Levels of SMAD2-4 rose. Levels of hTERT rose. We found that the STAT3 family is large.",
    *(plain(marked_clue(formula, UNSEEN_NAMESAKES[1])) for formula in CLUES),
]


def rows_of(annotator, text):
    """With each mention's total, which shows a change in any template's meaning."""
    columns = ["start_char", "end_char", "type", "concept_id", "score", "total"]
    return [list(row.values()) for row in annotator.explain(text).select(columns).to_pylist()]


def main():
    shutil.rmtree(FOLDER, ignore_errors=True)
    with tempfile.TemporaryDirectory() as scratch:
        shutil.copytree(train_world(Path(scratch)), FOLDER)
    annotator = jlink_fast.load(FOLDER)
    lines = (json.dumps({"text": text, "rows": rows_of(annotator, text)}) + "\n" for text in TEXTS)
    EXPECTED.write_text("".join(lines))


if __name__ == "__main__":
    main()
