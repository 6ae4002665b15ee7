"""The stored models in `tests/data`, and the rows that they give.

`python tests/model_fixture.py` writes those of the latest format, unless they are there. Once a format is
released they must stay as they are, since they stand for the models that users have.
"""

import json
from pathlib import Path

from wide_world import sample_texts, train_wide_world

import jlink_fast

FOLDER = Path(__file__).parent / "data" / "model-v1"
LATEST = FOLDER.with_name("model-v3")
TEXTS = [
    *sample_texts(25),
    "We found the BRAFV600E mutation in ZZQ-4 cells and in T47D cells.",
    "We grew <i>S. aureus</i> in broth. Staphylococcus is common.",
    "We studied pulmonary embolism (PE) in adults. PE was common.",
    "We saw ovarian and lung cancer after caf-\nfeine was given.",
]


def rows_of(annotator, text):
    """With each mention's total, which shows a change in any template's meaning."""
    columns = ["start_char", "end_char", "type", "concept_id", "score", "total"]
    return [list(row.values()) for row in annotator.explain(text).select(columns).to_pylist()]


def main():
    if LATEST.exists():
        raise SystemExit(f"{LATEST} is there already")
    train_wide_world().save(LATEST)
    annotator = jlink_fast.load(LATEST)
    lines = (json.dumps({"text": text, "rows": rows_of(annotator, text)}) + "\n" for text in TEXTS)
    LATEST.with_suffix(".jsonl").write_text("".join(lines))


if __name__ == "__main__":
    main()
