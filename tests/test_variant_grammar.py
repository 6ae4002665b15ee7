"""Finding variants and spelling their ids. Run it with NUMBA_BOUNDSCHECK=1 after changing the kernels."""

import itertools
import random
import re

import numba
import numpy as np
import pytest
from engine_parts import buffers, quote, tokenised

from jlink_fast.formats.common.hgvs import hgvs_id
from jlink_fast.formats.common.identifiers import parse_concept_ids
from jlink_fast.formats.common.variant_ids import AMINO_ACIDS
from jlink_fast.kinds.variants.finding import find_variants
from jlink_fast.kinds.variants.grammar import FORMS
from jlink_fast.kinds.variants.naming import name_variants
from jlink_fast.kinds.variants.reading import read_mention
from jlink_fast.kinds.variants.widening import widen_variant

FORM_NAMES = [None, *FORMS]


@numba.njit
def widen(data, start, end, low, high):
    return widen_variant(data, start, end, low, high)


def found(*texts):
    text = tokenised(texts)
    matches = find_variants(buffers(texts)[0], text).tolist()
    return {quote(texts, text, first, last): FORM_NAMES[form] for first, last, form in matches}


def words_of(mention):
    return re.sub(r"^\W+|\W+$", "", mention)


def spelled(mention):
    """Of the longest match, as `link` gives it."""
    text = tokenised([f"the {mention} variant"])
    matches = find_variants(text.data, text)
    return name_variants(text, matches[[np.argmax(matches["last"] - matches["first"])]])[0].as_py()


def rows_of(table, cells):
    """A row for each line, with its cells parted by " | " and a dash for None."""
    rows = [line.strip().split(" | ") for line in table.strip().splitlines()]
    assert {len(row) for row in rows} == {cells}
    return [[None if cell == "-" else cell for cell in row] for row in rows]


@pytest.mark.parametrize(
    ("mention", "form", "concept_id"),
    [
        ("Rs7412", "rs number", "dbSNP:rs7412"),
        ("c.88+1G→T", "DNA with prefix", "HGVS:c.88+1G>T"),
        ("c.*41A>C", "DNA with prefix", "HGVS:c.*41A>C"),
        ("m.3243A>G", "DNA with prefix", "HGVS:m.3243A>G"),
        ("c.112_117delAGGTCAinsTG", "DNA with prefix", "HGVS:c.112_117delinsTG"),
        ("c.77+2_78-9dup", "DNA with prefix", "HGVS:c.77+2_78-9dup"),
        ("c.640-2delA", "DNA with prefix", "HGVS:c.640-2del"),
        ("p.(Trp24*)", "protein with prefix", "HGVS:p.W24*"),
        ("p.Leu54=", "protein with prefix", "HGVS:p.L54="),
        ("p.Arg97GlyfsTer23", "protein with prefix", "HGVS:p.R97fs"),
        ("p.Lys23_Val25delinsTrpGly", "protein with prefix", "HGVS:p.K23_V25delinsWG"),
        ("T790M", "one letter, no DNA", "HGVS:p.T790M"),
        ("C677T", "one letter, DNA or protein", "HGVS:c.677C>T"),
        ("A53T", "one letter, DNA or protein", "HGVS:p.A53T"),
        ("H2A", "one letter, one digit", "HGVS:p.H2A"),
        ("G-455A", "one letter, loosely", "HGVS:c.-455G>A"),
        ("−174 G/C", "DNA change at a position", "HGVS:c.-174G>C"),
        ("185delAG", "edit at a position", "HGVS:c.185_186del"),
        ("1294-95insT", "edit at a position", "HGVS:c.1294_1295insT"),
        ("ΔF508", "protein edit", "HGVS:p.F508del"),
        ("delE746-A750", "protein edit", "HGVS:p.E746_A750del"),
        ("K12Nfs*4", "frameshift", "HGVS:p.K12fs"),
        ("IVSI-110 (G-->A)", "intron", None),
        ("GAG-->GTG at codon 6", "bases in words at a position", "HGVS:p.E6V"),
        ("G to T at codon 12", "bases in words at a position", None),
        ("lysine for glutamic acid at residue 26", "amino acids in words at a position", "HGVS:p.E26K"),
        ("4-bp deletion at position 70", "edit of a size", "HGVS:c.70_73del"),
        ("2.5-kb deletion", "edit of a size", None),
        ("C>T", "DNA change with an arrow", None),
        ("Val158", "amino acid allele", None),
        ("677T", "base allele", None),
    ],
)
def test_a_mention_is_found_and_spelled(mention, form, concept_id):
    assert found(f"We saw {mention}; it is rare.").get(words_of(mention)) == form
    assert spelled(mention) == concept_id


SPELLINGS = """
    c.61-204delG | c.61-204del
    c.61-204del | c.61-204del
    c.61-24delTT | c.61-24_61-23del
    c.61-1delGA | c.61-1_61del
    c.61+2dupT | c.61+2dup
    c.61_61+2delGGT | c.61_61+2del
    c.-1delCA | c.-1_1del
    c.*17_*19del | c.*17_*19del
    c.2041-2043delCTT | c.2041_2043del
    c.2041-2043del | -
    c.2040-2delAAG | -
    c.370-371insA | c.370_371insA
    g.9367-9502del | g.9367_9502del
    g.3318-6T>A | -
    g.55,249,071C>T | g.55249071C>T
    g.249,071_249,075del | g.249071_249075del
    chr12:25,398,284C>T | g.25398284C>T
    25398284C>T | -
    mtDNA 8344A>G | m.8344A>G
    c.40_41GC>AA | c.40_41delinsAA
    c.40GC>AA | c.40_41delinsAA
    c.40_42GGT>GAT | c.41G>A
    c.40G>GA | c.40_41insA
    c.40GCA>G | c.41_42del
    c.40delGinsT | c.40G>T
    c.40_42del3insG | c.40_42delinsG
    c.40_41ins6 | c.40_41insN[6]
    c.40_41inv | c.40_41inv
    c.40insT | -
    c.40_45insT | -
    c.40_41insA[26] | -
    c.40_45delAG | -
    c.45_40del | -
    c.40A>A | -
    c.0A>G | -
    c.(100_200)del | -
    c.(90+1_91-1)_(250+1_251-1)dup | c.(90+1_91-1)_(250+1_251-1)dup
    c.52CAG[40] | c.52CAG[40]
    c.G1714C | c.1714G>C
    r.40a>u | r.40a>u
    IVS3+1G>A | -
    +5G>A | -
    19del | -
    26 GAG-->AAG | -
    codon 787 CAG/CAA | p.Q787=
    p.(Gly12=) | p.G12=
    Pro72Pro | p.P72=
    p.Ter214GlnextTer9 | p.*214Qext*9
    p.*214Qext*9 | p.*214Qext*9
    p.Ter214Argext*? | p.*214Rext*?
    X214R | p.*214Rext*?
    p.Met1ext-8 | p.M1ext-8
    p.(Met1?) | p.M1?
    p.Tyr9TerfsTer1 | p.Y9*
    p.Ile30Argfs*? | p.I30fs
    p.Lys2_Gly3insGlnSer | p.K2_G3insQS
    p.Lys2_Gly5insGln | -
    p.E746_A750delELREA | p.E746_A750del
    L747_P753>S | p.L747_P753delinsS
    157delMTT | p.M157_T159del
    R553X | p.R553*
    V600X | -
    Met31-Asn46 | -
    Ile105 to Val105 | p.I105V
    arginine to stop at nucleotide 766 | -
    deletion at nucleotide 652 | -
    deletion of C at nucleotide 888 | c.888del
"""


@pytest.mark.parametrize(("mention", "change"), rows_of(SPELLINGS, 2))
def test_an_id_says_what_its_text_says_or_there_is_none(mention, change):
    assert spelled(mention) == (change and f"HGVS:{change}")


@pytest.mark.parametrize(
    "span", ["c.40_41insAlu", "350G or 350T", "G1915T/A", "deletion of valine 624, valine 625", "-652 6N del"]
)
def test_a_span_that_is_not_understood_whole_has_no_change(span):
    assert read_mention(span.encode()).change is None


def test_an_independent_parser_accepts_the_ids():
    parser = pytest.importorskip("mutalyzer_hgvs_parser")
    # Its grammar is slow to build anew, so all changes of one level go into one allele.
    changes = sorted(change for _, change in rows_of(SPELLINGS, 2) if change)
    for level, own in itertools.groupby(changes, lambda change: change[0]):
        edits = [change[2:] for change in own]
        assert len(parser.to_model(f"REF:{level}.[{';'.join(edits)}]")["variants"]) == len(edits)


def test_readings_may_nest():
    assert {"p.T790M", "T790M", "T790"} <= found("EGFR p.T790M").keys()


def test_prose_has_none():
    assert (
        found("Insulin delivery to 40 patients in a meta-analysis of 12 trials (p < 0.05) was metered.") == {}
    )


def test_a_variant_ends_with_a_word_and_within_its_document():
    assert "Gly12Val" not in found("Gly12Valid")
    assert found("see rs", "7412 and Gly", "12") == {}
    text = tokenised(["up-", "76A>T"])
    assert name_variants(text, find_variants(text.data, text)[1:2]).to_pylist() == ["HGVS:c.76A>T"]


@pytest.mark.parametrize(
    ("text", "whole"),
    [
        ("TNF -308G>A", "-308G>A"),
        ("(p.(Arg97*))", "p.(Arg97*)"),
        ("a (CA)12 repeat", "(CA)12"),
        ("(T790M)", "T790M"),
        ("XRCC1-399Gln", "399Gln"),
        ("rs7412*", "rs7412"),
    ],
)
def test_widening(text, whole):
    data, start = buffers([text])[0], text.index(words_of(whole))
    end = start + len(words_of(whole))
    assert text[slice(*widen(data, start, end, 0, len(text)))] == whole
    assert widen(data, start, end, start, end) == (start, end)


def protein_change(rng):
    old, new = rng.sample(sorted(AMINO_ACIDS.keys() - {"*"}), 2)
    at = rng.randrange(1, 5000)
    (old_code, old_name), (new_code, new_name) = (
        (AMINO_ACIDS[each][0].title(), AMINO_ACIDS[each][1].split()[0]) for each in (old, new)
    )
    ways = [
        f"p.{old}{at}{new}",
        f"p.({old_code}{at}{new_code})",
        f"{old_code} {at} {new_code}",
        f"{old_code}({at})-->{new_code}",
        f"{old_name}-{at}-{new_name}",
        f"{old_name} ({old}) to {new_name} ({new}) substitution at codon {at}",
        f"{new_name} for {old_name} at position {at}",
    ]
    return f"HGVS:p.{old}{at}{new}", f"p|SUB|{old}|{at}|{new}", ways


def dna_change(rng):
    old, new = rng.sample("ACGT", 2)
    at = rng.choice(["{}", "-{}", "{}+3", "{}-2"]).format(rng.randrange(10, 9000))
    ways = [
        f"{level}{at}{old}{arrow}{new}" for level in ("c.", "") for arrow in (">", " > ", "-->", "→", "/")
    ]
    ways.append(f"{old}-to-{new} transition at nucleotide {at}")
    return f"HGVS:c.{at}{old}>{new}", f"c|SUB|{old}|{at}|{new}", ways


def dna_edit(rng):
    edit, first = rng.choice(["del", "dup"]), rng.randrange(100, 9000)
    bases = "".join(rng.choices("ACGT", k=rng.randrange(2, 7)))
    last = first + len(bases) - 1
    places = (f"c.{first}_{last}", f"{first}-{last}", f"{first}")
    ways = [f"{place}{edit}{what}" for place in places for what in (bases, f" {bases}", len(bases))]
    return f"HGVS:c.{first}_{last}{edit}", f"c|{edit.upper()}|{first}|{bases}", ways


@pytest.mark.parametrize("make", [protein_change, dna_change, dna_edit])
def test_every_way_of_writing_a_change_gives_one_id(make):
    rng = random.Random(13)
    for _ in range(60):
        concept_id, corpus_id, ways = make(rng)
        assert parse_concept_ids(corpus_id, "SequenceVariant") == (concept_id,)
        assert {way: spelled(way) for way in ways} == dict.fromkeys(ways, concept_id)
        assert set(map(words_of, ways)) <= found(*ways).keys()


PIECES = (
    "c. p. p rs IVS I del ins dup delins fs ext ? Ter Gly valine A C G T X V ACG a t 1 12 345 9999999999 "
    "99999999999 - + * > --> _ / . , ( ) = → − Δ é 😀 to for at codon bp kb deletion"
)


def test_any_text_is_safe():
    rng, pieces = random.Random(7), [*PIECES.split(), " ", " ", " ", "\0", "Gly" * 70]
    for _ in range(400):
        texts = ["".join(rng.choices(pieces, k=rng.randrange(14))) for _ in range(rng.choice([0, 1, 1, 60]))]
        text = tokenised(texts)
        matches = find_variants(text.data, text)
        pairs = matches[["first", "last"]].tolist()
        assert pairs == sorted(set(pairs))
        for first, last in pairs:
            words = text.tokens["word"][first : last + 1]
            are_gaps = text.words["is_gap"][words]
            assert words.all() and not are_gaps[0] and not are_gaps[-1] and (~are_gaps).sum() <= 20
        for each in name_variants(text, matches).drop_null().to_pylist():
            assert re.fullmatch(r"dbSNP:rs\d+|HGVS:[cgmnpr]\.[-+*>_=?()\[\]A-Za-z0-9]+", each)
        for whole in texts:  # the weights may choose a span that the grammar does not accept
            if change := read_mention(whole.encode()).change:
                assert (hgvs_id(change._replace(level="c")) or "HGVS:c.").startswith("HGVS:c.")


def test_more_matches_than_were_guessed():
    texts = ["T790M " * 3000]
    assert len(find_variants(buffers(texts)[0], tokenised(texts))) >= 3000
