"""The manual's daily routine, against a server on this machine."""

import hashlib
import os
import re
import shutil
import subprocess
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from pathlib import Path
from threading import Thread

import pytest
from dumps import citation, exported, save_file

from jlink_fast import annotate_dump

MANUAL = Path(__file__).parents[1] / "docs" / "dumps.md"


@pytest.fixture
def download(tmp_path):
    """Runs the manual's loop. Like NLM's, this server answers "not modified" by the time alone."""
    for number, folder in enumerate(("baseline", "updatefiles"), 1):
        path = save_file(tmp_path / "server/pubmed" / folder, number, citation(number))
        Path(f"{path}.md5").write_text(f"MD5({path.name})= {hashlib.md5(path.read_bytes()).hexdigest()}\n")
    handler = partial(SimpleHTTPRequestHandler, directory=tmp_path / "server")
    with HTTPServer(("127.0.0.1", 0), handler) as server:
        [loop] = re.findall(r"^for folder.*?^done", MANUAL.read_text(), re.MULTILINE | re.DOTALL)
        loop, count = re.subn(r"https://[^/]+", f"http://127.0.0.1:{server.server_port}", loop)
        assert count == 1
        Thread(target=server.serve_forever, args=(0.01,)).start()
        yield partial(subprocess.run, ["sh", "-ec", loop], cwd=tmp_path, env={"PATH": os.environ["PATH"]})
        server.shutdown()


@pytest.mark.skipif(not shutil.which("wget"), reason="needs wget")
@pytest.mark.parametrize("ending", [".xml.gz", ".xml.gz.md5"])
def test_the_next_day_repairs_a_cut_download(download, tmp_path, world_model, ending):
    dump, dataset = tmp_path / "pubmed", tmp_path / "dataset"
    download(check=True)
    os.truncate(dump / f"updatefiles/pubmed26n0002{ending}", 40)
    whole = dump / "baseline/pubmed26n0001.xml.gz"
    first_written = whole.stat().st_ctime_ns
    assert len(annotate_dump(dump, dataset, model=world_model).failed_files) == 1
    download(check=True)
    report = annotate_dump(dump, dataset)
    assert (report.files, report.up_to_date, report.failed_files) == (1, 1, [])
    assert set(exported(dataset)["doc_id"].to_pylist()) == {"1", "2"}
    assert whole.stat().st_ctime_ns == first_written
