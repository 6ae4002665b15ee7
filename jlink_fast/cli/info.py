"""`jlink-fast info`"""

from jlink_fast.cli.messages import counted, printable
from jlink_fast.cli.options import ModelFolder
from jlink_fast.cli.scores import format_scores


def info(model: ModelFolder = None) -> None:
    """Check a model, and show its types, vocabularies, training data and credits."""
    from jlink_fast.model.store import read_model

    facts = read_model(model).info()
    sections = {
        "Model": [
            f"Identity: {facts['identity']}",
            f"Types: {', '.join(facts['types'])}",
            f"Format {facts['format_version']}, tokeniser {facts['tokeniser']}, seed {facts['seed']}",
        ],
        "Vocabularies": [
            f"{each['type']}: {each['source']} "
            f"({counted(each['concepts'], 'concept')}, {counted(each['names'], 'name')})"
            for each in facts["vocabularies"]
        ],
        "Training data": [
            f"{each['source']} "
            f"({counted(each['documents'], 'document')}, {counted(each['mentions'], 'mention')})"
            for each in facts["corpora"]
        ],
        "Templates": [", ".join(f"{name} {version}" for name, version in facts["templates"].items())],
        "Development scores": format_scores(facts["development"]).split("\n") if facts["development"] else [],
        "Credits": facts["credits"],
    }
    for heading, lines in sections.items():
        if lines:
            print(heading, *map(printable, lines), sep="\n  ")
