"""Feature keys in Python's integers, and the features that a word's spelling gives."""

import hashlib

_MODULUS = 2**64


def _mix(key):
    key = (key + 0x9E3779B97F4A7C15) % _MODULUS
    key = (key ^ key >> 30) * 0xBF58476D1CE4E5B9 % _MODULUS
    key = (key ^ key >> 27) * 0x94D049BB133111EB % _MODULUS
    return key ^ key >> 31


def _polynomial(digits, base):
    return sum(digit * base**power for power, digit in enumerate(reversed(digits))) % _MODULUS


def text_key(text):
    words = [_mix(_polynomial(word.encode(), 0x9E3779B97F4A7C15)) for word in text.split(" ")]
    return _polynomial(words, 0xD6E8FEB86659FD93)


def feature_key(template, version, name, operands):
    family = int.from_bytes(hashlib.sha256(f"{template} {version} {name}".encode()).digest()[:8], "little")
    values = [text_key(each) if isinstance(each, str) else each for each in operands]
    factors = (0xE7037ED1A0B428DB, 0x8EBC6AF09C88C6E3, 0x589965CC75374CC3)
    return (family + sum(value * factor for value, factor in zip(values, factors, strict=False))) % _MODULUS


SPELLING_FEATURES = ("acronym", "cleaned", "stem", "prefix", "suffix", "4-gram")


def spelling_features(word):
    cleaned = word.cleaned
    if word.all_capitals and 1 < word.letters <= 5:
        return [("acronym", cleaned)]
    lengths = range(2, min(len(cleaned) - 1, 5) + 1)
    return [
        ("cleaned", cleaned),
        ("stem", word.stem),
        *(("prefix", cleaned[:length]) for length in lengths),
        *(("suffix", cleaned[-length:]) for length in lengths),
        *(("4-gram", cleaned[start : start + 4]) for start in range(len(cleaned) - 3)),
    ]
