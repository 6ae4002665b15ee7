import pickle

import pytest
from dumps import citation, exported, save_file
from six_types import SENTENCE, columns

import jlink_fast
from jlink_fast import JLinkError, UsageError
from jlink_fast.refining.corrections_file import read_corrections

HEADER = "action,text,type,concept_id\n"
STATIN = "link,statin,Chemical,MESH:D019161"
TEXT = "We grew E. coli with statin and soil. These mice had oat cell cancer after cisplatin."


@pytest.fixture
def table(saved):
    return lambda *rows: saved("fixes.csv", HEADER + "".join(f"{row}\n" for row in rows))


@pytest.fixture
def corrected(six_model, table):
    return lambda *rows, **options: jlink_fast.load(six_model, corrections=table(*rows), **options)


def texts(annotator, text=TEXT):
    return annotator.annotate(text)["text"].to_pylist()


def test_a_link_wins_and_changes_no_other_row(six_model, corrected):
    before = jlink_fast.load(six_model).annotate(TEXT)
    assert columns(before, "text", "concept_id")[0] == ("statin", "MESH:D019821")
    after = pickle.loads(pickle.dumps(corrected(STATIN))).annotate(TEXT)
    assert columns(after, "concept_id", "concept_name", "score")[0] == (
        "MESH:D019161",
        "Reductase Inhibitors",
        1,
    )
    assert after[1:] == before[1:]
    assert corrected().annotate(TEXT) == before


def test_texts_match_as_names_do_and_only_as_whole_words(corrected):
    annotator = corrected(STATIN, "link,wobbly knee,,D008881", "link,CAT,Gene,673.0", min_score=1)
    found = "😀 Statins, a Wobbly-knee, wobbly\nknees and CAT"
    assert texts(annotator, found.replace("wobbly\n", "a long line that is wrapped at wobbly\n")) == [
        *("Statins", "Wobbly-knee", "wobbly\nknees", "CAT")
    ]
    assert texts(annotator, "Nystatin, wobbly knee2, JAK/STAT in a cat that is wobbly. Knee pain.") == []
    assert columns(annotator.annotate("CAT"), "type", "concept_id", "taxon_id") == [
        ("Gene", "NCBIGene:673", 9606)
    ]


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        (["link,cell,Chemical,D001241"], "statin|soil|oat cell cancer|cisplatin"),  # inside a longer mention
        (["link,cell,Chemical,D001241", "block,,,D055752"], "statin|soil|cell|cisplatin"),
        (["link,cancer after,Disease,D009369"], "statin|soil|cancer after|cisplatin"),
        (["link,cancer after,,D009369", "link,oat,,D001241"], "statin|soil|oat|cancer after|cisplatin"),
        (["link,statin and soil,,D001241", STATIN], "statin and soil|oat cell cancer|cisplatin"),
        (["link,soil,Species,562"], "statin|oat cell cancer|cisplatin"),  # a type that is not asked for
        (["block,Statins,,", "block,cancer,,"], "soil|oat cell cancer|cisplatin"),
        (["block,statin,Gene,", "block,soil,chemical,"], "statin|oat cell cancer|cisplatin"),
        (["block,,Chemical,MESH:D012987"], "statin|oat cell cancer|cisplatin"),
        (["block,soil,,D001241", "block,statin,,D019821"], "soil|oat cell cancer|cisplatin"),
        ([STATIN, STATIN, "block,,,D019821", "block,statin,Gene,"], "statin|soil|oat cell cancer|cisplatin"),
    ],
)
def test_overlaps_and_blocks(corrected, rows, expected):
    assert texts(corrected(*rows)) == expected.split("|")


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        (["block,oat cell cancer after,,"], "statin|soil|cisplatin"),
        (["block,statin and soil,Chemical,"], "oat cell cancer|cisplatin"),
        (["block,statin and soil,Disease,"], "statin|soil|oat cell cancer|cisplatin"),
        (["block,statin and soil,,D012987"], "statin|oat cell cancer|cisplatin"),
        (["block,with statin,,", STATIN], "soil|oat cell cancer|cisplatin"),
        (["block,cancer after,,", "block,soil these,,"], "statin|soil|oat cell cancer|cisplatin"),
    ],
)
def test_a_blocked_phrase_covers_the_mentions_inside_it(corrected, rows, expected):
    assert texts(corrected(*rows)) == expected.split("|")


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        (["link,wobbly knee,,D008881"], [("wobbly knee", "8881"), ("WK", "8881"), ("WK", "8881")]),
        (["link,wobbly knee,,D008881", "block,WK,,"], [("wobbly knee", "8881")]),
        (
            ["link,wobbly knee,,D008881", "link,WK,,D001241"],
            [("wobbly knee", "8881"), ("WK", "1241"), ("WK", "1241")],
        ),
        (["link,knee,,D008881"], [("knee", "8881")]),
    ],
)
def test_a_link_reaches_the_short_form_that_its_document_defines(corrected, rows, expected):
    found = corrected(*rows, min_score=1).annotate(
        ["A wobbly knee (WK) is rare. WK and WK2 hurt.", "WK hurts."]
    )
    own = [
        (text, concept[-4:])
        for number, text, concept in columns(found, "doc_id", "text", "concept_id")
        if number == "0"
    ]
    assert own == expected
    assert (len(found) > len(own)) == ("link,WK,,D001241" in rows)


def test_a_short_form_that_is_a_word_too_is_linked_only_where_it_is_defined(corrected):
    annotator = corrected("link,helium,,D001241", min_score=1)
    assert texts(annotator, "She took helium (He). He took none.") == ["helium", "He"]


@pytest.mark.parametrize("row", ["link,oat cell cancer,,D008881", "block,oat cell cancer,,"])
def test_short_forms_are_corrected_in_an_export_too(six_model, table, corrected, tmp_path, row):
    text = "These mice had oat cell cancer (OCC). Patients with OCC were seen."
    assert texts(jlink_fast.load(six_model), text) == ["oat cell cancer", "OCC", "OCC"]
    expected = columns(corrected(row).annotate(text), "text", "concept_id")
    assert [concept for _, concept in expected] == ["MESH:D008881"] * 3 * row.startswith("link")
    save_file(tmp_path / "dump", 1, citation(1, text))
    jlink_fast.annotate_dump(tmp_path / "dump", tmp_path / "dataset", model=six_model)
    assert columns(exported(tmp_path / "dataset", corrections=table(row)), "text", "concept_id") == expected


def test_a_wrong_link_inside_an_added_types_mention_is_corrected(corrected, saved):
    annotator = corrected(STATIN, vocab={"Mixture": saved("own.tsv", "OWN:1\tstatin and soil\n")})
    assert annotator.annotate(TEXT)["concept_id"].to_pylist()[:3] == ["MESH:D019161", "OWN:1", "MESH:D012987"]


def test_the_other_columns_follow(corrected):
    rows = "link,BRAF,Gene,16653", "link,hot spot,Variant,rs1"
    annotator = corrected(*rows, types=["Gene", "Variant"], columns=["human_gene_id", "variant_gene_id"])
    assert columns(
        annotator.annotate("The BRAF hot spot."), "concept_id", "human_gene_id", "variant_gene_id"
    ) == [
        ("NCBIGene:16653", "NCBIGene:3845", None),
        ("dbSNP:rs1", None, "NCBIGene:16653"),
    ]


def test_link(corrected):
    annotator = corrected(STATIN, "block,migraine,,", "block,,,D012987", "link,qqq,Disease,D008881")
    links = annotator.link(["Statins", "migraine", "soil", "qqq", "aspirin", None], top=2)
    assert columns(links, "position", "rank", "concept_id") == [
        (0, 1, "MESH:D019161"),
        (1, None, None),
        (2, None, None),
        (3, 1, "MESH:D008881"),
        (4, 1, "MESH:D001241"),
        (5, None, None),
    ]
    assert annotator.link("qqq", type="Gene")["concept_id"].to_pylist() == [None]
    assert len(annotator.link([])) == 0


def test_explain_says_when_a_correction_decided(six_model, table, corrected, command):
    rows = STATIN, "block,soil,,", "link,grew,Disease,D008881"
    annotator = corrected(*rows)
    reasons = annotator.explain(TEXT)
    assert reasons.select(range(10)) == annotator.annotate(TEXT)
    assert reasons["found_by"].to_pylist()[:3] == [
        *(f"correction (fixes.csv, line {n})" for n in (4, 2)),
        "exact",
    ]
    said = command("explain", TEXT, "--model", six_model, "--corrections", table(*rows))[1]
    assert 'Found: correction (fixes.csv, line 2), as "statin"' in said
    assert "Soil, at 32-36\n  Dropped: blocked by a correction (fixes.csv, line 3)" in said


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("link,soil,Chemical,MESH:D002000", "the model has no Chemical 'MESH:D002000'"),
        ("link,soil,Disease,MESH:D012987", "the model has no Disease 'MESH:D012987'"),
        ("block,,,MESH:D999999", "the model has no concept 'MESH:D999999'"),
        ("link,soil,Variant,V600E", "the model has no Variant 'V600E'"),
        ("link,soil,Drug,MESH:D012987", "the model has no type 'Drug'"),
        ("link,Statins,Chemical,D001241", "conflicts with line 2 over 'Statins'"),
        ("block,statin,,", "conflicts with line 2 over 'statin'"),
        ("block,,,D019161", "conflicts with line 2 over 'statin'"),
        ("drop,soil,,", "'drop' is no action"),
        ("link,soil,Chemical,", "a link needs a text and a concept_id"),
        ("block,,Chemical,", "a block needs a text or a concept_id"),
        ("block,---,,", "no mention has such a text"),
        ("link,1,2-diol,Chemical,D001241", "more than 4 columns"),
    ],
)
def test_a_mistake_is_named_by_its_line(corrected, row, message):
    with pytest.raises(JLinkError, match=f"fixes.csv, line 4: {message}.*; "):
        corrected(STATIN, "# a comment", row)


def test_a_block_of_a_concept_that_a_model_has_dropped_only_warns(corrected, caplog):
    assert len(texts(corrected("block,,Chemical,MESH:D002000"))) == 4
    assert "line 2: the model has no Chemical 'MESH:D002000', so this row blocks nothing" in caplog.text


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "not a table of corrections"),
        (f"{STATIN}\n", "not a table of corrections"),
        ("action,text\n", "line 1: a column is missing"),
        (f"{STATIN}\n{HEADER}", "line 1: a row above the header"),
    ],
)
def test_a_file_that_is_no_such_table(saved, content, message):
    with pytest.raises(JLinkError, match=message):
        read_corrections(saved("fixes.csv", content))


@pytest.mark.parametrize(
    "content",
    [
        "\ufeffAction\tText\tType\tConcept ID\r\n"
        "Link\t statin \tChemical\tMESH:D019161\r\nblock\tsoil\r\n\t\t\t\r\n",
        "Our fixes;;;;\nnote;concept_id;type;text;action\n"
        '"a; b";MESH:D019161;Chemical;"statin";link\n;;;soil;block',
    ],
)
def test_files_as_spreadsheets_save_them(saved, table, content):
    rows, clean = (
        read_corrections(path).rows for path in (saved("a.txt", content), table(STATIN, "block,soil,,"))
    )
    assert [row[1:] for row in rows] == [row[1:] for row in clean]


@pytest.fixture
def dump(tmp_path):
    save_file(tmp_path / "dump", 1, citation(1, TEXT), citation(2, "Nothing."), citation(3, SENTENCE))
    return tmp_path / "dump"


@pytest.mark.parametrize("gene", ["link,BRAF,Gene,16653", "block,BRAF,,", "link,V600E,CellLine,CVCL_0030"])
def test_export_gives_what_annotating_again_would(six_model, table, dump, tmp_path, gene):
    file = table(STATIN, "block,,,D012987", "link,cisplatin,Species,562", gene)
    options = {"model": six_model, "types": ["Chemical", "Gene", "Variant"]}
    options["columns"] = ["sentence", "human_gene_id", "variant_gene_id"]
    jlink_fast.annotate_dump(dump, tmp_path / "before", **options)
    jlink_fast.annotate_dump(dump, tmp_path / "after", corrections=file, **options)
    assert exported(tmp_path / "before", corrections=file) == exported(tmp_path / "after")
    assert exported(tmp_path / "before") != exported(tmp_path / "after")


def test_export_says_which_it_could_not_apply(six_model, table, dump, command):
    command("annotate", dump, "-o", "dataset/", "--model", six_model)
    file = table(STATIN, "link,grew,Disease,D008881", "block,and soil,,", "block,soil,,")
    status, counts, said = command("export", "dataset", "--counts", "--corrections", file)
    assert (status, "MESH:D019161" in counts, "MESH:D019821" in counts) == (0, True, False)
    assert "fixes.csv, line 3: not applied, as no stored mention reads 'grew'" in said
    assert [f"line {number}" in said for number in (2, 4, 5)] == [False, True, False]
    assert command("export", "dataset", "--corrections", file, "-o", file)[0] == 2


def test_a_dataset_keeps_its_corrections(six_model, table, dump, tmp_path):
    dataset = tmp_path / "dataset"
    jlink_fast.annotate_dump(dump, dataset, model=six_model, corrections=table(STATIN, "block,soil,,"))
    assert jlink_fast.annotate_dump(dump, dataset, corrections=table("block,soil,,", STATIN)).up_to_date == 1
    with pytest.raises(UsageError, match="give the new ones to 'export' instead"):
        jlink_fast.annotate_dump(dump, dataset, corrections=table(STATIN))
    table().unlink()
    save_file(dump, 2, citation(4, TEXT))
    jlink_fast.annotate_dump(dump, dataset)
    assert exported(dataset)["concept_id"].to_pylist().count("MESH:D019161") == 2
