"""`refresh`, with small files in the makers' formats, and `--download` against a loopback server."""

import gzip
import threading
from contextlib import suppress
from datetime import date
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pyarrow as pa
import pytest
from released import FIXTURES
from test_gene_readers import HEADER

import jlink_fast
from jlink_fast import JLinkError, UsageError
from jlink_fast.lexicon import counts as counted
from jlink_fast.lexicon.listings import MESH_DESCRIPTORS, MESH_SUPPLEMENTS, NCBI_GENE, OURS
from jlink_fast.lexicon.readers.merging import concepts_of, vocabulary_of
from jlink_fast.model.compiled import read_vocabulary_of
from jlink_fast.model.extension import extend_model, read_typed_vocabularies, vocabulary_table
from jlink_fast.model.store import pack_model, read_model, read_table
from jlink_fast.refreshing import download


def terms(names):
    return (
        f"<TermList>{''.join(f'<Term><String>{name}</String></Term>' for name in names if name)}</TermList>"
    )


def descriptor(number, tree, names, related="", action=None, unii="0"):
    heading, *synonyms = names.split("|")
    referred = f"<DescriptorReferredTo><DescriptorUI>{action}</DescriptorUI></DescriptorReferredTo>"
    return (
        f"<DescriptorRecord><DescriptorUI>{number}</DescriptorUI>"
        f"<DescriptorName><String>{heading}</String></DescriptorName><PharmacologicalActionList>"
        f"<PharmacologicalAction>{referred if action else ''}</PharmacologicalAction>"
        "</PharmacologicalActionList>"
        f"<TreeNumberList><TreeNumber>{tree}</TreeNumber></TreeNumberList><ConceptList>"
        f'<Concept PreferredConceptYN="Y"><RegistryNumberList><RegistryNumber>{unii}</RegistryNumber>'
        f"</RegistryNumberList>{terms([heading, *synonyms])}</Concept>"
        f'<Concept PreferredConceptYN="N">{terms(related.split("|"))}</Concept>'
        "</ConceptList></DescriptorRecord>"
    )


def supplement(number, name, mapped_to):
    return (
        f'<SupplementalRecord SCRClass="1"><SupplementalRecordUI>{number}</SupplementalRecordUI>'
        f"<SupplementalRecordName><String>{name}</String></SupplementalRecordName><HeadingMappedToList>"
        f"<HeadingMappedTo><DescriptorReferredTo><DescriptorUI>*{mapped_to}</DescriptorUI>"
        "</DescriptorReferredTo></HeadingMappedTo></HeadingMappedToList></SupplementalRecord>"
    )


def gene(number, symbol, aliases="-", xrefs="-", official="-", taxon=9606):
    cells = taxon, number, symbol, "-", aliases, xrefs, 1, "-", "-", "protein-coding", official, "-", "-", "-"
    return "\t".join(map(str, (*cells, 20260101))) + "\n"


DESCRIPTORS = [
    descriptor("D009369", "C04", "Neoplasms|cancer"),
    descriptor("D008175", "C04.1", "Pulmonary Neoplasms|lung cancer|Cancer, Lung"),
    descriptor("D002283", "C04.1.1", "Bronchogenic Carcinoma"),
    descriptor("D055752", "C04.1.1.1", "Small Cell Lung Carcinoma"),
    descriptor("D008881", "C10", "Migraine", "Hemicrania Continua"),
    descriptor("D001241", "D02.1", "Aspirin", "Zorprin|Alert|ASA|KRAS|Cisplatin", unii="R16CO5Y76E"),
    descriptor("D019161", "D27.5", "Reductase Inhibitors"),
    descriptor("D019821", "D02.2", "Simvastatin", action="D019161"),
    descriptor("D012987", "D20.721", "Soil"),
    descriptor("D002945", "D01.2", "Cisplatin", action="D000970"),
    descriptor("D000970", "D27.5.9", "Antineoplastic Agents"),
    descriptor("D000099", "D02.9", "Zorbanib|zorbanol"),
    descriptor("D004391", "D20.633", "Dust"),
]
SUPPLEMENTS = [supplement("C000002", "velanol", "D000099"), supplement("C000003", "house dust", "D004391")]
LINES = {
    "0030": "HeLa",
    "0023": "A-549|A549|LC-MS|Lung-7000",
    "0001": "Alert",
    "0002": "2D|ZQ-9000|Lung-7000",
    "0003": "EC-50|EGFR",
}
FILES = {
    "desc.gz": f"<DescriptorRecordSet>{''.join(DESCRIPTORS)}</DescriptorRecordSet>",
    "supp.gz": f"<SupplementalRecordSet>{''.join(SUPPLEMENTS)}</SupplementalRecordSet>",
    "Homo_sapiens.gene_info.gz": HEADER
    + gene(673, "BRAF1", "RAFB1|KRAS", "HGNC:HGNC:1097|Ensembl:ENSG00000157764", official="BRAF")
    + gene(3845, "KRAS2")
    + gene(9956, "ERBB1")
    + gene(7157, "TP53", "FLJ92943")
    + gene(100, "LOC100")
    + gene(200, "PIGLET1", taxon=9823),
    "gene_history.gz": "#tax_id\tGeneID\tDiscontinued_GeneID\tDiscontinued_Symbol\tDiscontinue_Date\n"
    "9606\t9956\t1956\tEGFR\t20260101\n9606\t-\t5\tX\t20260101\n9823\t7157\t673\tX\t20260101\n",
    "cellosaurus.obo": "format-version: 1.2\n"
    + "".join(
        f"[Term]\nid: CVCL_{code}\nname: {names.split('|')[0]}\n"
        + "".join(f'synonym: "{name}" RELATED []\n' for name in names.split("|")[1:])
        for code, names in LINES.items()
    ),
}


def content(name):
    return gzip.compress(FILES[name].encode()) if name.endswith(".gz") else FILES[name].encode()


@pytest.fixture(scope="module")
def folder(six_model, tmp_path_factory):
    """The makers' files, and `start`: a model whose names have sources, with some of ours and the user's."""
    folder, model, tables = tmp_path_factory.mktemp("refresh"), read_model(six_model), {}
    for name in FILES:
        (folder / name).write_bytes(content(name))
    for number, source in enumerate([MESH_DESCRIPTORS, MESH_DESCRIPTORS, NCBI_GENE]):
        concepts = [
            each._replace(source=source, synonym_sources={"statin": OURS})
            for each in concepts_of(read_vocabulary_of(model, number))
        ]
        if number == 1:
            promoted = {
                "concept_id": "MESH:C000001",
                "name": "zorbanol",
                "synonyms": ["statin Z"],
                "tree_numbers": [],
            }
            concepts.append(concepts[0]._replace(**promoted, source=MESH_SUPPLEMENTS))
        tables[vocabulary_table(number)] = vocabulary_of(concepts)
    english = pa.Table.from_pylist(
        [{"kind": counted.WORD_ENGLISH, "text": "alert", "documents": 1}], counted.COUNTS
    )
    tables["counts"] = pa.concat_tables([read_table(model, "counts", counted.COUNTS), english])
    (folder / "mine.tsv").write_text("1956\tmy receptor\n")
    added = read_typed_vocabularies({"Gene": folder / "mine.tsv"}, "vocab")
    extend_model(pack_model(model.info(), tables, base=model), added, {}).save(folder / "start")
    return folder


@pytest.fixture(scope="module")
def refreshed(folder):
    jlink_fast.refresh([folder / name for name in FILES], model=folder / "start").save(folder / "new")
    return jlink_fast.load(folder / "new", types="all", columns=["unii_id", "ensembl_id"])


def names_of(annotator):
    rows = annotator.concepts().to_pylist()
    return {row["id"].partition(":")[2]: [row["name"], *sorted(row["synonyms"])] for row in rows}


def test_only_the_sources_own_names_are_replaced(refreshed):
    names = names_of(refreshed)
    assert names["D055752"] == ["Small Cell Lung Carcinoma"]
    assert names["D019821"] == ["Simvastatin", "statin"]
    assert names["D008175"] == ["Pulmonary Neoplasms", "Lung Neoplasms", "lung cancer"]
    assert names["3845"] == ["KRAS2", "KRAS"]
    assert names["109880"] == ["Braf"]  # no file has the mouse's genes
    assert names["CVCL_0553"] == ["T47D"]


def test_materials_unnamed_loci_and_other_species_are_not_added(refreshed):
    names = names_of(refreshed)
    assert {"D012987", "C000002", "7157"} <= names.keys()
    assert names.keys().isdisjoint({"D004391", "C000003", "100", "200"})


def test_an_ambiguous_new_name_is_left_out(refreshed):
    names = names_of(refreshed)
    assert names["D001241"] == ["Aspirin", "Zorprin"]
    assert (names["673"], names["7157"]) == (["BRAF", "BRAF1", "RAFB1"], ["TP53"])
    assert (names["CVCL_0023"], names["CVCL_0002"]) == (["A-549", "A549"], ["ZQ-9000"])
    assert names.keys().isdisjoint({"CVCL_0001", "CVCL_0003"})


def test_retired_ids_are_followed_with_their_names_and_counts(refreshed, folder):
    links = refreshed.link(["MESH:C000001", "NCBIGene:1956", "EGFR", "my receptor"])
    assert links["concept_id"].to_pylist() == ["MESH:D000099", *["NCBIGene:9956"] * 3]
    assert names_of(refreshed).keys().isdisjoint({"C000001", "1956"})
    counted_ids = set(
        read_table(read_model(folder / "new"), "counts", counted.COUNTS)["concept_id"].to_pylist()
    )
    assert counted_ids & {"NCBIGene:1956", "NCBIGene:9956"} == {"NCBIGene:9956"}


def test_new_names_and_ids_reach_the_rows(refreshed):
    rows = refreshed.annotate("Zorprin inhibited BRAF in patients with lung cancer.").to_pylist()
    assert [(row["concept_name"], row["unii_id"] or row["ensembl_id"]) for row in rows[:2]] == [
        ("Aspirin", "R16CO5Y76E"),
        ("BRAF", "ENSG00000157764"),
    ]
    assert refreshed.link(["A549", "CVCL:0023"], "CellLine")["concept_name"].to_pylist() == ["A-549"] * 2


def test_a_drug_is_under_its_actions(refreshed):
    assert set(refreshed.concepts(under="MESH:D000970")["name"].to_pylist()) == {
        "Antineoplastic Agents",
        "Cisplatin",
    }
    assert {"Cisplatin", "Simvastatin"} <= set(refreshed.concepts(under="MESH:D019161")["name"].to_pylist())


def test_the_command_says_what_changed_and_a_second_time_changes_nothing(refreshed, folder, command):
    files = [folder / name for name in reversed(FILES)]
    said = command("refresh", *files, "--model", folder / "start", "-o", "once")[2]
    assert (
        "Gene: 1 concepts added, 0 withdrawn, 1 with a new id; 5 names added, 0 removed, 1 left out" in said
    )
    assert "refreshed from cellosaurus.obo" in command("info", "--model", "once")[1]
    assert command("refresh", *files, "--model", "once", "-o", "twice")[0] == 0
    assert names_of(jlink_fast.load("twice")) == names_of(refreshed)


def test_a_concept_that_is_gone_is_withdrawn_unless_the_file_is_an_extract(folder, saved, caplog):
    def diseases(records):
        file = saved("desc.xml", f"<DescriptorRecordSet>{''.join(records)}</DescriptorRecordSet>")
        return read_vocabulary_of(jlink_fast.refresh(file, model=folder / "start"), 0)["name"].to_pylist()

    assert "Migraine" not in diseases(DESCRIPTORS[:4] + DESCRIPTORS[5:])
    assert "extract" not in caplog.text
    assert "Migraine" in diseases(DESCRIPTORS[:1])
    assert "Disease: the file of MeSH descriptors lacks 4 of the model's concepts" in caplog.text


@pytest.mark.parametrize("version", [1, 2])
def test_a_released_model_keeps_all_its_names(folder, version, tmp_path, caplog):
    jlink_fast.refresh([folder / "desc.gz"], model=FIXTURES / f"model-v{version}").save(tmp_path / "new")
    assert "all its old names stay" in caplog.text
    old, new = (names_of(jlink_fast.load(own)) for own in (FIXTURES / f"model-v{version}", tmp_path / "new"))
    assert all(set(names) <= set(new[concept]) for concept, names in old.items())
    assert new["D000099"] == ["Zorbanib", "zorbanol"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("id,name\nX:1,gout\n", "not MeSH's XML, NCBI's gene_info or gene_history, or Cellosaurus's OBO"),
        ("[Term]\nid: CL:1\nname: cell\n", "give other names with --vocab"),
        ("", "not MeSH's XML"),
        (HEADER + gene(200, "PIGLET1", taxon=9823), "has no gene of the model's species"),
        (FILES["desc.gz"][:-40], "malformed or cut short"),
        (content("gene_history.gz")[:-9], "cut short"),
    ],
)
def test_a_wrong_file_is_refused(folder, saved, text, message):
    with pytest.raises(JLinkError, match=message):
        jlink_fast.refresh([saved("file", text)], model=folder / "start")


def test_something_must_be_given_that_the_model_has(folder):
    with pytest.raises(UsageError, match="nothing to refresh from"):
        jlink_fast.refresh()
    with pytest.raises(JLinkError, match="the model has no Cellosaurus ids"):
        jlink_fast.refresh(folder / "cellosaurus.obo", model=FIXTURES / "model-v1")


class Maker(BaseHTTPRequestHandler):
    """Serves `server.files`, and cuts each connection after `server.limit` bytes."""

    def do_GET(self):
        name, server = self.path.rpartition("/")[2], self.server
        version, data = server.version_of(len(server.asked)), server.files.get(name)
        server.asked.append((name, self.headers["Range"]))
        is_rest = self.headers["Range"] and self.headers["If-Range"] == version
        rest = b"<html>" if data is None else data[int(self.headers["Range"][6:-1]) if is_rest else 0 :]
        self.send_response(server.missing if data is None else 206 if is_rest else 200)
        self.send_header("Content-Type", "text/html" if data is None else "application/octet-stream")
        self.send_header("Content-Length", len(rest))
        self.send_header("Last-Modified", version)
        self.end_headers()
        with suppress(OSError):
            self.wfile.write(rest[: server.limit])

    def log_message(self, *_):
        pass


class TestDownload:
    @pytest.fixture
    def server(self, monkeypatch):
        server, year = ThreadingHTTPServer(("127.0.0.1", 0), Maker), date.today().year
        server.files = {
            name.replace("c.gz", f"c{year}.gz").replace("p.gz", f"p{year}.gz"): content(name)
            for name in FILES
        }
        server.files["Mus_musculus.gene_info.gz"] = gzip.compress(gene(109880, "Braf", taxon=10090).encode())
        server.asked, server.limit, server.missing, server.version_of = [], 150, 404, lambda _: "Monday"
        server.address = f"http://127.0.0.1:{server.server_port}/"
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.setattr(download, "FOLDERS", dict.fromkeys(download.FOLDERS, server.address))
        monkeypatch.setattr(download, "_PAUSES", (0, 0, 0))
        monkeypatch.setattr(download, "_CHUNK_BYTES", 50)
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield server
        server.shutdown()
        server.server_close()

    @pytest.mark.parametrize("missing", [404, 200])
    def test_cut_connections_give_the_same_model(self, server, refreshed, folder, command, missing):
        server.missing = missing
        assert command("refresh", "--download", "--model", folder / "start", "-o", "new")[0] == 0
        assert names_of(jlink_fast.load("new")) == names_of(refreshed)
        assert ("cellosaurus.obo", "bytes=150-") in server.asked

    def test_a_file_that_changes_meanwhile_is_fetched_anew(self, server, tmp_path):
        server.version_of, shown = lambda asked: "Tuesday" if asked else "Monday", []
        path = download.fetch(
            f"{server.address}cellosaurus.obo", tmp_path, lambda *own: shown.append(own[1:])
        )
        size = len(content("cellosaurus.obo"))
        assert path.read_bytes() == content("cellosaurus.obo")
        assert (shown.count((50, size)), shown[-1]) == (2, (size, size))

    @pytest.mark.parametrize(
        ("fault", "message"), [({"limit": 0}, "cannot be downloaded"), ({"files": {}}, "has no desc")]
    )
    def test_a_failure_names_the_address_and_writes_nothing(
        self, server, folder, command, tmp_path, fault, message
    ):
        vars(server).update(fault)
        status, _, said = command("refresh", "--download", "--model", folder / "start", "-o", "new")
        assert (status, server.address in said, message in said) == (1, True, True)
        assert not (tmp_path / "new").exists()
