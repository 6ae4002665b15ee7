"""Writes `tests/data/dataset-v2`: `python tests/dataset_fixture.py`.

Once a format is released its folder must stay as it is, since it stands for the datasets that users have.
All of them use the model of `dataset-v1`, so only that one holds it.
"""

import shutil
import tempfile
from pathlib import Path

from dumps import ASPIRIN, CISPLATIN, citation, save_file

import jlink_fast

FOLDER = Path(__file__).parent / "data" / "dataset-v2"


def main():
    shutil.rmtree(FOLDER, ignore_errors=True)
    with tempfile.TemporaryDirectory() as scratch:
        inputs, dataset = Path(scratch, "in"), Path(scratch, "dataset")
        save_file(inputs, 1, citation(1))
        for name, text in (("a.csv", ASPIRIN), ("b.csv", CISPLATIN)):
            (inputs / name).write_text(f"id,note\n7,{text}\n")
        model = FOLDER.with_name("dataset-v1") / "dataset" / "model"
        jlink_fast.annotate_dump(inputs, dataset, model=model, text_column="note")
        shutil.copytree(scratch, FOLDER, ignore=shutil.ignore_patterns(".work", "model"))


if __name__ == "__main__":
    main()
