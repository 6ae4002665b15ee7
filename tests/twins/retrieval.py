"""Approximate retrieval, by comparing the query with every name."""

import math
from collections import Counter
from os.path import commonprefix

from twins.names import stems_of

UNKNOWN_WEIGHT = 10.0


def likeness(one, other):
    covered = len(commonprefix([one, other])) + len(commonprefix([one[::-1], other[::-1]]))  # noqa: RUF071
    return min(covered, len(one), len(other)) / max(len(one), len(other))


def lookalikes(stem, terms):
    """Among the two terms before it and the two from it on, in the alphabet read from either end."""
    if len(stem) < 5:
        return {stem} & set(terms)
    near = set()
    for step in (1, -1):
        ordered = sorted(terms, key=lambda term: term[::step])
        place = sum(term[::step] < stem[::step] for term in terms)
        near.update(ordered[max(place - 2, 0) : place + 2])
    return {term for term in near if likeness(stem, term) >= 0.6}


def similarities(query, bags):
    """By spelling. The bags are lists of stems, all different and of one type."""
    counts = Counter(term for bag in bags for term in bag)
    weights = {term: -math.log(count / (len(bags) + 1)) for term, count in counts.items()}
    words = [(weights.get(stem, UNKNOWN_WEIGHT), stem, lookalikes(stem, counts)) for stem in stems_of(query)]

    def similarity(bag):
        free, paired = sorted(words, key=lambda word: -word[0]), 0.0
        for term in bag:
            if word := next((word for word in free if term in word[2]), None):
                free.remove(word)
                paired += likeness(word[1], term) * (word[0] + weights[term])
        return paired / (sum(word[0] for word in words) + sum(weights[term] for term in bag))

    return {" ".join(bag): similarity(bag) for bag in bags}
