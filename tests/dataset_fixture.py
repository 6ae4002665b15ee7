"""Writes `tests/data/dataset-v1`: `python tests/dataset_fixture.py`.

Once format 1 is released the folder must stay as it is, since it stands for the datasets that users have.
"""

import shutil
import tempfile
from pathlib import Path

from dumps import CISPLATIN, NOTHING, citation, deletion, save_file, train_tiny_model

import jlink_fast

FOLDER = Path(__file__).parent / "data" / "dataset-v1"


def main():
    shutil.rmtree(FOLDER, ignore_errors=True)
    save_file(FOLDER / "dump", 1, citation(1), citation(2), citation(3), citation(4))
    save_file(FOLDER / "dump", 2, citation(1, CISPLATIN, version=2), citation(2, NOTHING), deletion(3))
    with tempfile.TemporaryDirectory() as scratch:
        model = train_tiny_model(Path(scratch, "model"))
        jlink_fast.annotate_dump(
            FOLDER / "dump", FOLDER / "dataset", model=model, keep_text=True, types=["Disease"]
        )
    shutil.rmtree(FOLDER / "dataset" / ".work")


if __name__ == "__main__":
    main()
