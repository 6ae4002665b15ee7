"""What records and prescriptions write around a name: remarks, qualifiers, doses, dosage forms and salts.

Each step is tried only on names that are still not found, so "potassium chloride" keeps its second word.
Other surplus words need no list here, because `parts` weighs them by the corpora's counts.
"""

import pyarrow as pa
import pyarrow.compute as pc

_REMARK = r"(^|\s)(\([^()]*\)|\[[^\[\]]*\])(\s|,|$)|[®™]"
_QUALIFIERS = (
    r"unspecified( (site|type|organism))?|nos|nec|not (otherwise specified|elsewhere classified)|"
    r"uncomplicated|without (mention of )?complications?|(initial|subsequent) encounter|"
    r"(personal |past )?(history|hx) of|h/o|suspected|probable|possible|mild|moderate|severe|"
    r"bilateral|(stage|grade|class) (\d|[iv]+)[abc]?"
)
_UNITS = r"[mµμunk]?g|mcg|gm|[md]?l|i?u|units?|meq|[mµμun]m(ol)?|%"
_DOSE = rf"\d[\d.,/-]* ?({_UNITS})( ?/ ?[\d.]* ?[a-z]+\d?)*"
_FORMS = (
    r"tab(let)?s?|cap(sule|let)?s?|inj(ection|ectable)?|infusion|solution|suspension|syrup|elixir|cream|"
    r"ointment|lotion|gel|patch(es)?|spray|drops|inhaler|powder|suppositor(y|ies)|vials?|usp"
)
# These say something else of a disease ("oral thrush"), so they go only beside a dose or a form.
_DIRECTIONS = (
    r"oral|topical|nasal|ophthalmic|eye|transdermal|intravenous|subcutaneous|inhalation|chewable|iv|im|po|sc|"
    r"(film|enteric)[ -]coated|(extended|delayed|sustained|modified|prolonged)[ -]release|[cdesx]r|xl|ec|"
    r"(once |twice )?daily|[btq]id|qd|prn"
)
_SALTS = (
    r"(mono|di|tri|hemi|bi)?(hcl|hbr|hydrochloride|hydrobromide|sodium|na|potassium|calcium|magnesium|"
    r"sul(f|ph)ate|phosphate|acetate|citrate|tartrate|maleate|malate|fumarate|succinate|mes[iy]late|"
    r"bes[iy]late|tos[iy]late|oxalate|lactate|gluconate|nitrate|bromide|chloride|propionate|valerate|"
    r"decanoate|palmitate|pamoate|hydrate|anhydrous|salt)"
)


def without_capitals(names: pa.Array) -> pa.Array:
    """In a phrase that is all in capitals, short words would be read as acronyms: "ACIDS AND SALTS"."""
    # Any character outside ASCII counts as a letter, since `\pL` takes milliseconds to compile at each call.
    has_long_word = pc.match_substring_regex(names, r"[^\x00-@[-`{-~]{4}")
    is_shouted = pc.and_(pc.utf8_is_upper(names), pc.and_(has_long_word, pc.match_substring(names, " ")))
    return pc.if_else(is_shouted, pc.utf8_lower(names), names)


def without_remarks(names: pa.Array) -> pa.Array:
    return _without_words(pc.replace_substring_regex(names, _REMARK, " "), _QUALIFIERS)


def without_doses(names: pa.Array) -> pa.Array:
    trimmed = _without_words(names, f"{_DOSE}|{_FORMS}")
    return pc.if_else(pc.equal(trimmed, names), names, _without_words(trimmed, _DIRECTIONS))


def without_salt(names: pa.Array) -> pa.Array:
    """Only the last, since "hydrocortisone acetate sodium" may be listed with one salt."""
    return pc.replace_substring_regex(names, rf"(?i)[ ,]+{_SALTS}$", "")


def _without_words(names: pa.Array, words: str) -> pa.Array:
    names = pc.replace_substring_regex(names, rf"(?i)(^|[\s,;]+)(({words})\.?([\s,;]+|$))+", " ")
    return pc.utf8_trim(names, " ,;-")
