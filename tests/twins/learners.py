"""SampleRank's and MIRA's updates on one document, with whole feature vectors."""

import numpy as np


class Lesson:
    """A `twins.states.Document` with its features, and the objective."""

    def __init__(self, document, examples, rates, margin):
        self.document, self.examples, self.rates, self.margin = document, examples, rates[:, None], margin

    def features(self, state):
        vector, ties = np.zeros((len(self.rates), self.document.types)), self.document.tie_counts(state)
        vector[: len(ties)] = ties
        for number in state:
            option = self.document.options[number]
            owners = (self.examples.span_features, option.span), (self.examples.option_features, number)
            for lists, owner in owners:
                for feature in lists.ids[lists.starts[owner] : lists.starts[owner + 1]]:
                    vector[feature, option.type] += 1
        return vector

    def value(self, state):
        return sum(self.examples.values[number] for number in state)

    def tilted(self, state, weights):
        """The model's score, less the margin that the state's value asks for."""
        odds = sum(float(self.examples.odds[self.document.options[number].span]) for number in state)
        return odds + (weights * self.features(state)).sum() - self.margin * self.value(state)

    def moved(self, weights, direction):
        """No tie becomes negative."""
        weights, ties = weights + self.rates * direction, len(self.document.tie_counts(set()))
        weights[:ties] = np.maximum(weights[:ties], 0)
        return weights

    def mira(self, weights, gold, rival, max_step):
        difference = self.features(gold) - self.features(rival)
        shortfall = self.tilted(rival, weights) - self.tilted(gold, weights)
        norm = (self.rates * difference**2).sum()
        return self.moved(weights, (np.clip(shortfall / norm, 0, max_step) if norm else 0) * difference)

    def samplerank(self, weights, gold, moves, scores):
        """A move is the option that goes and the one that comes; `scores` decides between equals."""
        state, options = set(), self.document.options
        for before, after in moves:
            rest, place = state - {before}, options[max(before, after)]
            state = rest | ({after} - {-1})
            near = [
                number
                for number, option in options.items()
                if option.first <= place.last and option.last >= place.first
                if self.document.is_free(number, rest) and self.value({number}) > 0
            ]
            best = max(near, key=lambda number: (self.value({number}), scores[number]), default=-1)
            better = rest | ({best} - {-1})
            is_better = self.value(better - rest) > self.value(state - rest)
            if is_better and self.tilted(better, weights) <= self.tilted(state, weights):
                weights = self.moved(weights, self.features(better) - self.features(state))
        return self.moved(weights, self.features(gold) - self.features(state))
