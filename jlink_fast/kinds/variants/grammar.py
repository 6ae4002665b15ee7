"""The ways in which variants are written, as regular expressions over the kinds of lexeme.

`( | ) ? *` mean what they do in any regular expression. White space may stand between any two lexemes,
unless `~` precedes the second one or its group. Brackets may stand anywhere.
"""

PHRASES = {
    "integer": "digit | number",
    "point": "(dash | plus | star)? integer ((dash | plus) integer)?",
    "range": "point ((underscore | dash) point)?",
    "dna_prefix": "(small_cg | small_level) dot | small_cg",
    "sequence": "base | bases | small_a | small_t | small_cg | small_bases",
    "one_letter": "base | letter",
    "residue": "amino | one_letter",
    "becomes": "arrow | dash? to dash?",
    "dna_change": "sequence (becomes | slash) sequence",
    "edited": "sequence | capitals | letter | amino amino* | integer (dash? unit)?",
    "edits": "edit (slash? edit)? edited? (edit edited)?",
    "shift": "residue? fs ((letter | amino | star) ~integer? | ~dash? ~integer)?",
    "intron_point": "(ivs | exon) dash? (integer | roman | letter) (dash | plus) integer",
    "article": "the | small_a",
    "amino_words": "(amino | amino_name acid? (amino | one_letter)?) (acid | codon)? bases?",
    "base_words": "base | bases | base_name (base | bases)? acid?",
    "links": "becomes | dash? (to | by | for) dash? article? adjective?",
    "site": "codon | nucleotide nucleotide? position? | acid (dash? acid)? acid? position? | position",
    "place": """(at exon integer comma?)? (at | of) the? (site dna_prefix? range | range position?)
        | at exon integer site? number""",
    "swap_words": "(adjective | acid acid | nucleotide)? swap",
    "size": "(integer (~dot ~integer)? | count) dash? (unit | nucleotide (dash? unit)? | acid acid)",
    "edit_words": "edit_noun ((slash | dash) edit_noun)?",
}

# A form's number is its place here, from 1. Models have weights for these numbers, so add new forms at the
# end. Words that fit several forms get the first.
FORMS = {
    "rs number": "rs number",
    "DNA with prefix": """dna_prefix (range (dna_change | (underscore range)? edits | ~bases ~integer)
        | base ~integer ~base)""",
    "protein with prefix": """small_p dot? (residue | star) integer (residue | star | equals | shift
        | ((underscore | dash) residue integer)? edits | underscore residue integer arrow edited)""",
    "three letters": "amino dash? integer (dash | becomes)? amino | amino integer (~letter | ~star)",
    "named change at a position": """amino_words dash? integer (dash | links)? amino_words
        | integer amino (becomes | slash) amino | one_letter ~integer amino
        | amino_words place links amino_words""",
    "one letter, no DNA": "letter ~number ~(one_letter | star) | base ~number ~(letter | star)",
    "one letter, DNA or protein": "base ~number ~base",
    "one letter, one digit": "one_letter ~digit ~one_letter",
    "one letter, loosely": """base dash? number base | one_letter integer becomes one_letter
        | letter ~number letter | number letter (slash | arrow) one_letter
        | number base (slash | arrow) letter | bases ~number ~bases""",
    "DNA change at a position": """integer ((dash | plus | underscore) integer)? comma? dna_change
        | base integer (links | slash) base | base ~number ~base slash base""",
    "DNA change with an arrow": "sequence arrow sequence",
    "DNA change with a slash": "(base | bases) slash (base | bases)",
    "edit at a position": """integer ((dash | plus | underscore) point)? sequence? edits
        | edit dash? range (base | bases) | edit integer (dash | underscore) integer""",
    "protein edit": """residue integer ((underscore | dash) residue? integer)? (edits | edit_noun)
        | residue integer underscore residue integer arrow edited
        | (edit | delta) dash? residue integer ((underscore | dash) residue? integer)?""",
    "edit alone": "edit (slash edit)? edited | delta ~number",
    "frameshift": "residue integer shift",
    "intron": "intron_point comma? (dna_change | (underscore point)? edits | base | bases)",
    "bases in words at a position": """base_words (links | slash) base_words swap_words? place
        | site range comma? base_words (becomes | slash) base_words""",
    "amino acids in words at a position": """(amino_words links amino_words | amino slash amino
        | letter becomes one_letter | base becomes letter) swap_words? place
        | site? integer comma? from? amino_words links amino_words""",
    "bases in words": "base_words links base_words",
    "amino acids in words": "amino_words links amino_words | amino slash amino",
    "edit of a size": """size (base_words | adjective | at dash adjective)* dash? (edit_words
        | edit slash edit)
        place? | edit_words of article? size place?""",
    "edit of bases": """base_words nucleotide? edit_words place?
        | edit_words of? article? (base_words nucleotide? | amino_words integer?) place?
        | edit_words place | (site? range base_words | base_words range | site range) edit_words""",
    "repeat": """(bases | size adjective?) dash? repeat | bases ~(integer | small_level) repeat?
        | number bases integer dash integer""",
    "amino acid allele": """(small_p dot)? (amino | amino_name acid?) dash? integer
        | number dash? (amino | amino_name) | small_p dot one_letter integer""",
    "base allele": "dna_prefix? number ((dash | plus) integer)? (base | bases | base_name)",
    "letter allele": "one_letter ~number | number ~letter",
    "allele in words": "(amino_words | one_letter allele | base_words) place",
}
