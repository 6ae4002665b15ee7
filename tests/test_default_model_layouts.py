"""Lists, line breaks and look-alikes, with the model that ships."""

import pytest

import jlink_fast


@pytest.fixture(scope="module")
def names_in():
    annotator = jlink_fast.load()
    return lambda text: annotator.annotate(text)["concept_name"].to_pylist()


@pytest.mark.parametrize("separator", ["\n", "\r\n", "\t", "\n\n"])
def test_names_on_lines_of_their_own_are_all_found(names_in, separator):
    text = separator.join(["asthma", "gout", "epilepsy", "psoriasis"]) + separator
    assert names_in(text) == ["Asthma", "Gout", "Epilepsy", "Psoriasis"]


def test_wrapped_prose_reads_as_unwrapped(names_in):
    text = "Two of the patients who were given cisplatin had acute kidney injury within a week."
    assert (
        names_in(text.replace("kidney ", "kidney\n"))
        == names_in(text)
        == ["Cisplatin", "Acute Kidney Injury"]
    )


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("STAT1, 3 and 6 were active in patients.", ["STAT1", "STAT3", "STAT6"]),
        ("Donors were screened for hepatitis B and C.", ["Hepatitis B", "Hepatitis C"]),
        ("We measured IL-6 and 10 patients had high levels.", ["IL6"]),
    ],
)
def test_a_list_goes_on_only_through_names(names_in, text, names):
    assert sorted(names_in(text)) == names


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("Smokers had more asthma (OR = 1.8; OR=2.4 in men).", ["Asthma"]),
        ("They took warfarin (Orion, Finland). Orion had no other role.", ["Warfarin"]),
        ("Sections were stained for EGFR with rabbit IgG.", ["EGFR"]),
    ],
)
def test_statistics_makers_and_reagents_mislead_nothing(names_in, text, names):
    assert [name for name in names_in(text) if name not in (None, "Immunoglobulin G")] == names
