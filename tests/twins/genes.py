"""What a text says of species and of places on chromosomes, by regular expressions."""

import re
from itertools import groupby

TAXA = {"human": 9606, "patients": 9606, "mouse": 10090, "mice": 10090, "rat": 10116, "zebrafish": 7955}
_SPECIES = rf"\b(?:{'|'.join(TAXA)})\b(?! (?:serum|antibody))"
_LOCUS = re.compile(r"(\d+|X|Y)([pq])(?:(\d+)(?:\.\d)?(?:-[pq]?(\d+))?)?|chromosome (\d+|X|Y)\b")


def species_in(text):
    return [TAXA[word] for word in re.findall(_SPECIES, text)]


def namings(text):
    """Words for one species that stand together name it once."""
    runs = re.findall(rf"{_SPECIES}(?: {_SPECIES})*", text)
    return [taxon for run in runs for taxon, _ in groupby(species_in(run))]


def studied_species(sentences):
    named = namings(" ".join(sentences))
    return {*namings(sentences[0]), *(taxon for taxon in named if named.count(taxon) > 1)}


def main_species(text):
    """The first to be named as often as any is."""
    named = namings(text)
    counts = [named[: place + 1].count(taxon) for place, taxon in enumerate(named)]
    return [named[counts.index(max(counts))]] if named else []


def species_before(text):
    """Those listed at the text's very end. A plural, as in "in patients X rose", qualifies no gene."""
    listed = re.search(rf"{_SPECIES}(?:(?: and | or |, |/){_SPECIES})* $", text)
    return species_in(listed[0]) if listed and not text.endswith("s ") else []


def loci(text):
    """Each as its chromosome, its arm or None, and its major bands."""
    for chromosome, arm, band, end, whole in _LOCUS.findall(text):
        ends = sorted(int(each) for each in (band, end if len(end) > 1 else band) if each)
        yield chromosome or whole, arm or None, set(range(ends[0], ends[1] + 1) if ends else ())


def nearest_locus(location, sentences, place):
    """The exactness (chromosome 1, arm 2, band 3) of the best fit, and its distance in sentences."""
    [(chromosome, arm, bands)] = loci(location)
    fits = [
        (3 if bands & other_bands else 2 if other_arm else 1, min(abs(number - place), 3))
        for number, sentence in enumerate(sentences)
        for other, other_arm, other_bands in loci(sentence)
        if other == chromosome and other_arm in (arm, None)
    ]
    return min(fits, key=lambda fit: (-fit[0], fit[1]), default=(0, 0))
