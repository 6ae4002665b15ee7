"""From corpora with relations to the weights of relations."""
