"""The direction of imports, and what keeps the code readable to a newcomer."""

import ast
import graphlib
from pathlib import Path

import pytest

import jlink_fast
from jlink_fast.runtime import cache

PACKAGE = Path(jlink_fast.__file__).parent
# A module may import from its own part and from earlier ones.
PARTS = [
    "errors", "atomic", "schema", "corpus", "rules", "runtime",
    "formats.common", "formats.corpora", "formats.documents", "formats.writers", "formats.report", "formats",
    "text", "lexicon", "lattice", "kinds", "templates", "search", "model", "linking", "results", "pieces",
    "questions", "relations", "refining", "annotator", "preparing", "evaluation", "training", "refreshing",
    "bulk", "spacy_component", "cli", "__main__",
]  # fmt: skip
MODULES = {
    ".".join(path.relative_to(PACKAGE).with_suffix("").parts).removesuffix(".__init__"): path
    for path in PACKAGE.rglob("*.py")
    if path != PACKAGE / "__init__.py"
}
TREES = {name: ast.parse(path.read_text(encoding="utf-8")) for name, path in MODULES.items()}


def part_of(module):
    return next(n for n, part in enumerate(PARTS) if f"{module}.".startswith(f"{part}."))


def imports_of(module):
    """Each imported module with the imported name, also inside functions."""
    for node in ast.walk(TREES[module]):
        if isinstance(node, ast.ImportFrom) and f"{node.module}.".startswith("jlink_fast."):
            for alias in node.names:
                whole = f"{node.module}.{alias.name}".removeprefix("jlink_fast.")
                source = whole if whole in MODULES else whole.rpartition(".")[0]
                if source:
                    yield source, alias.name


def test_imports_go_one_way():
    pairs = {(module, source) for module in MODULES for source, _ in imports_of(module)}
    assert len(pairs) > 500
    assert [pair for pair in pairs if part_of(pair[1]) > part_of(pair[0])] == []


def test_no_import_cycle():
    graph = {module: {source for source, _ in imports_of(module)} - {module} for module in MODULES}
    graphlib.TopologicalSorter(graph).prepare()


@pytest.mark.parametrize("folder", sorted({module.partition(".")[0] for module in MODULES}))
def test_no_folder_uses_a_private_name_of_another(folder):
    own = [module for module in MODULES if module.partition(".")[0] == folder]
    nodes = [node for module in own for node in ast.walk(TREES[module])]
    attributes = [node for node in nodes if isinstance(node, ast.Attribute)]
    defined = {node.attr for node in attributes if isinstance(node.ctx, ast.Store)}
    defined |= {node.name for node in nodes if isinstance(node, ast.FunctionDef)}
    used = {node.attr for node in attributes if node.attr.startswith("_") and "__" not in node.attr}
    used |= {name for module in own for _, name in imports_of(module) if name.startswith("_")}
    if folder != "runtime":  # which subclasses Numba's internals
        assert used - defined <= {"_replace", "_asdict", "_fields"}


def decorated(*decorators):
    for module, tree in TREES.items():
        for node in ast.walk(tree):
            names = {getattr(each, "id", None) for each in getattr(node, "decorator_list", ())}
            if names.intersection(decorators):
                yield module, node


def test_every_kernel_has_a_docstring():
    kernels = list(decorated("kernel"))
    assert len(kernels) > 50
    assert [node.name for _, node in kernels if not ast.get_docstring(node)] == []


def test_the_caches_key_covers_all_compiled_code_and_the_constants_that_it_imports():
    compiled = {module for module, _ in decorated("kernel", "helper", "subroutine", "view_helper")}
    sources = compiled | {
        source for module in compiled for source, name in imports_of(module) if name.isupper()
    }
    assert [module for module in sources if not cache._is_compiled(MODULES[module])] == []
