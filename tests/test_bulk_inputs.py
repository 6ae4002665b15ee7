"""A dataset of users' own files, as they are added, changed, moved and run again."""

import itertools
import json
import logging
import multiprocessing
import random
import shutil
import signal

import pytest
from dumps import ASPIRIN, CISPLATIN, NOTHING, citation, deletion, diseases, exported, save_file, tables
from released import FIXTURES
from test_bulk_faults import die_at_step

from jlink_fast import JLinkError, annotate_dump, export
from jlink_fast.bulk import job, names

MODEL = FIXTURES / "dataset-v1/dataset/model"


@pytest.fixture
def dataset(tmp_path):
    return tmp_path / "dataset"


@pytest.fixture
def annotate(tmp_path, dataset):
    def run(source="in", **options):
        report = annotate_dump(tmp_path / source, dataset, model=MODEL, **options)
        return report.files, report.up_to_date, len(report.failed_files)

    return run


def table(*rows, header="id,text"):
    return "".join(f"{row}\n" for row in (header, *rows))


def test_texts_that_share_an_id_are_numbered_and_the_same_text_counts_once(saved, annotate, dataset, caplog):
    caplog.set_level(logging.INFO, "jlink_fast")
    saved("in/a.csv", table(f"P1,{ASPIRIN}", f"P1,{CISPLATIN}", f"P2,{ASPIRIN}", f"P3,{NOTHING}"))
    saved("in/b.csv", table(f"P1,{NOTHING} {ASPIRIN}", f"P2,{ASPIRIN}", f"P2,{ASPIRIN}", "P3,Nothing else."))
    annotate()
    rows = exported(dataset, columns="source_file")
    assert diseases(rows) == [
        ("P1", 1, "migraine"),
        ("P1", 2, "pain"),
        ("P1", 3, "migraine"),
        ("P2", None, "migraine"),
    ]
    assert rows["source_file"].to_pylist() == ["a.csv"] * 4 + ["b.csv"] * 4
    assert "Ids that different texts share: 2" in caplog.text
    assert exported(dataset, counts=True)["documents"].to_pylist() == [3, 3, 1, 1]
    assert export(dataset, dataset.with_name("out.tsv")).citations == 6


@pytest.mark.parametrize("keep_text", [False, True])
def test_only_nlms_files_revise_and_delete(saved, tmp_path, annotate, dataset, keep_text, caplog):
    search = save_file(tmp_path / "in", 9, citation(1), citation(2), citation(3), deletion(4))
    search.rename(search.with_name("search99.xml.gz"))
    save_file(
        tmp_path / "in", 1, citation(1), citation(2, CISPLATIN, 2), citation(3), citation(4), deletion(3)
    )
    annotate(keep_text=keep_text)
    assert "search99.xml.gz: its deletions are not applied" in caplog.text
    assert diseases(exported(dataset)) == [
        ("1", 1, "migraine"),
        ("2", 2, "pain"),
        ("4", 1, "migraine"),
        ("2", 3, "migraine"),
        ("3", 1, "migraine"),
    ]


def test_files_of_one_name_in_two_folders_are_both_kept(saved, tmp_path, annotate, dataset):
    for month, text in (("jan", ASPIRIN), ("feb", CISPLATIN)):
        saved(f"{month}/notes.csv", table(text, header="text"))
        assert annotate(month) == (1, 0, 0)
        assert annotate(month) == (0, 1, 0)
        shutil.rmtree(tmp_path / month)
    assert diseases(exported(dataset)) == [("notes.csv:1", 1, "pain"), ("notes.csv:1", 2, "migraine")]


def test_an_input_keeps_how_it_was_read_when_it_is_changed_or_renamed(saved, annotate, dataset):
    def save(*rows):
        return saved("in/a.dat", table(*rows, header="no,id,text,Plan é").encode("cp1252"))

    save(row := f"7,x,{ASPIRIN},{CISPLATIN}")
    annotate(format="csv", encoding="cp1252", text_column=["text", "Plan é"], id_column="no")
    path = save(row, f"8,y,{NOTHING},{CISPLATIN}")
    for _ in range(2):
        assert annotate() == (1, 0, 0)
        assert diseases(exported(dataset)) == [
            ("7", None, "migraine"),
            ("7", None, "pain"),
            ("8", None, "pain"),
        ]
        path = path.rename(path.with_name("b.dat"))


def test_a_file_saved_again_as_utf8_is_not_read_with_its_earlier_encoding(saved, annotate):
    saved("in/a.txt", "Ménière".encode("cp1252"))
    assert annotate(encoding="cp1252") == (1, 0, 0)
    saved("in/a.txt", "Ménière")
    assert [annotate(), annotate(encoding="utf-8")] == [(0, 0, 1), (1, 0, 0)]


def test_options_outlast_a_stopped_run_and_a_mended_file_but_not_their_own_fault(saved, annotate, dataset):
    whole = table(f"{NOTHING},{ASPIRIN}", header="text,plan")
    saved("in/a.csv", whole)
    assert annotate(id_column="typo") == (0, 0, 1)
    assert annotate() == (1, 0, 0)
    saved("in/b.csv", b"text,plan\n\xff")
    saved("in/c.csv", whole + "\n")
    assert annotate(text_column="plan", shard=(names.shard_of("b.csv", 99), 99)) == (0, 0, 1)
    saved("in/b.csv", whole + "\n\n")
    annotate()
    assert [row[0] for row in diseases(exported(dataset))] == ["a.csv:1", "b.csv:1", "c.csv:1"]


def test_a_removed_input_stays_until_it_is_forgotten(saved, tmp_path, annotate, dataset, caplog):
    paths = [saved("in/a.txt", ASPIRIN), save_file(tmp_path / "in", 1, citation(1))]
    saved("in/b.txt", CISPLATIN)
    annotate()
    for path in paths:
        path.unlink()
    annotate()
    assert "gone or empty: 1, such as" in caplog.text
    assert len(diseases(exported(dataset))) == 3
    annotate(forget_missing=True)
    assert [row[0] for row in diseases(exported(dataset))] == ["b.txt", "1"]
    assert "a.txt" not in tables(dataset)[0]["doc_id"].to_pylist()


@pytest.mark.parametrize("moved", [["in"], ["dataset"], ["in", "dataset"]])
def test_a_move_costs_no_work_and_a_changed_file_is_still_replaced(saved, tmp_path, annotate, moved):
    saved("in/a.txt", ASPIRIN)
    annotate()
    (tmp_path / "new").mkdir()
    places = {name: tmp_path / name for name in ("in", "dataset")}
    for name in moved:
        places[name] = places[name].rename(tmp_path / "new" / name)
    if "dataset" not in moved:
        assert annotate_dump(*places.values()).up_to_date == 1
    (places["in"] / "a.txt").write_text(CISPLATIN)
    annotate_dump(*places.values())
    assert diseases(exported(places["dataset"])) == [("a.txt", None, "pain")]


@pytest.mark.parametrize(
    ("first", "second"), [("in/PMC1.txt", "in/PMC1.xml"), ("old/PMC1.1.xml", "in/PMC1.2.xml")]
)
def test_an_article_gives_way_to_a_better_form_or_a_newer_version(saved, annotate, dataset, first, second):
    for name, pmid in ((first, 1), (second, 2)):
        annotate(saved(name, f"<PubmedArticleSet>{citation(pmid)}</PubmedArticleSet>").parent)
    assert diseases(exported(dataset)) == [("2", 1, "migraine")]


def test_small_inputs_share_a_part_and_one_that_fails_halfway_leaves_no_rows(saved, annotate, dataset):
    saved("in/a.txt", ASPIRIN)
    saved("in/b.jsonl", f'{{"text": "{ASPIRIN}"}}\n' * 30 + "{")
    saved("in/c.txt", CISPLATIN)
    assert annotate() == (2, 0, 1)
    assert diseases(exported(dataset, partial=True)) == [("a.txt", None, "migraine"), ("c.txt", None, "pain")]
    assert [len(each) for each in tables(dataset)] == [4, 2]
    [part] = dataset.glob("mentions/*")
    part.write_bytes(b"PAR1")
    assert annotate() == (2, 0, 1)
    assert [len(each) for each in tables(dataset)] == [4, 2]


@pytest.mark.parametrize("content", [None, b"", b"x" * 5000])
def test_a_lost_catalog_costs_no_part(saved, annotate, dataset, content):
    saved("in/a.txt", ASPIRIN)
    annotate()
    (dataset / "inputs.sqlite").unlink()
    if content is not None:
        saved("dataset/inputs.sqlite", content)
    for call in (annotate, lambda: exported(dataset)):
        with pytest.raises(JLinkError, match="missing or damaged; restore it"):
            call()
    assert len(tables(dataset)[0]) == 2


@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_a_kill_at_any_step_of_a_change_and_a_rename(saved, tmp_path, annotate, dataset):
    paths = [saved(f"in/{name}.txt", f"{ASPIRIN} {name}") for name in "abc"]
    annotate()
    states = [exported(dataset)]
    shutil.copytree(dataset, tmp_path / "earlier")
    paths[0].write_text(CISPLATIN)
    paths[1].rename(tmp_path / "in/d.txt")
    annotate()
    states.append(exported(dataset))
    for step in itertools.count(0, 3):
        shutil.rmtree(dataset)
        shutil.copytree(tmp_path / "earlier", dataset)
        process = multiprocessing.get_context("fork").Process(
            target=die_at_step, args=(step, tmp_path / "in", dataset, MODEL)
        )
        process.start()
        process.join()
        if process.exitcode != -signal.SIGKILL:
            break
        assert exported(dataset, partial=True) in states
        annotate()
        assert (exported(dataset), len(tables(dataset)[1])) == (states[1], 3)
    assert (process.exitcode, step > 10) == (0, True)


class Folder:
    """Inputs that change at random. Ids, texts and whole files often repeat."""

    def __init__(self, path, seed):
        self.path, self.pick, self.texts = path, random.Random(seed), [ASPIRIN, CISPLATIN, NOTHING]
        self.unseen, self.changed = set(), set()  # since the last run: under a new name, with new content

    def any_name(self, ending):
        folder, number = self.pick.choice(["", "a/", "b/"]), self.pick.randint(1, 4)
        if ending == ".gz" and self.pick.random() < 0.7:
            return self.path / f"pubmed26n{number:04}.xml.gz"
        return self.path / f"{folder}notes{number}{'.xml' * (ending == '.gz')}{ending}"

    def write(self, path):
        rows = [
            (self.pick.randint(1, 5), self.pick.choice(self.texts)) for _ in range(self.pick.randint(1, 4))
        ]
        path.parent.mkdir(parents=True, exist_ok=True)
        if path.suffix == ".gz":
            records = [citation(*row, self.pick.randint(1, 2)) for row in rows]
            save_file(self.path.parent, 0, *records, deletion(self.pick.randint(1, 5))).replace(path)
        elif path.suffix == ".jsonl":
            path.write_text(json.dumps({"text": NOTHING, "plan": rows[0][1]}))
        else:
            header = f"{self.pick.choice(['id', 'ward'])},text,plan"
            path.write_text(table(*(f"{n},{NOTHING},{text}" for n, text in rows), header=header))
        self.changed.add(path)

    def step(self):
        """A file is not both renamed and changed between two runs: that is a removal and an addition."""
        files = sorted(set(self.path.rglob("*.*")) - self.unseen)
        action = self.pick.choice(["add", "add", "change", "rename", "rename"]) if files else "add"
        if action == "change":
            self.write(self.pick.choice(files))
        elif action == "add":
            if (
                path := self.any_name(self.pick.choice([".csv", ".csv", ".jsonl", ".gz"]))
            ) not in self.unseen:
                self.write(path)
        elif (old := self.pick.choice(files)) not in self.changed and not (
            new := self.any_name(old.suffix)
        ).exists():
            new.parent.mkdir(exist_ok=True)
            self.unseen.add(old.rename(new))


@pytest.mark.parametrize("seed", range(3))
def test_any_history_exports_the_same_as_a_new_dataset(tmp_path, dataset, monkeypatch, seed):
    monkeypatch.setattr(job, "_GROUP_FILES", 3)
    folder = Folder(tmp_path / "in", seed)
    options = {"model": MODEL, "text_column": ["text", "plan"], "keep_text": seed % 2 == 0}
    for turn in range(8):
        for _ in range(folder.pick.randint(not turn, 5)):
            folder.step()
        shards = folder.pick.randint(1, 2)
        for shard in range(shards):
            annotate_dump(folder.path, dataset, shard=(shard, shards), threads=2, **options)
        folder.unseen, folder.changed = set(), set()
        new = tmp_path / f"new{turn}"
        assert not annotate_dump(folder.path, new, **options).failed_files
        assert exported(dataset, columns="source_file") == exported(new, columns="source_file")
        assert list(map(len, tables(dataset))) == list(map(len, tables(new)))
    assert annotate_dump(folder.path, dataset).files == 0
