"""The manual's examples run as they are written, and its links lead somewhere."""

import inspect
import re
import shlex
import shutil
from pathlib import Path

import pytest
from examples import check_example

import jlink_fast
from jlink_fast.annotator import Annotator
from jlink_fast.cli import main

ROOT = Path(__file__).parents[1]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", (ROOT / page).read_text(), re.MULTILINE | re.DOTALL)


@pytest.fixture(autouse=True)
def in_a_clone(tmp_path, monkeypatch):
    shutil.copytree(ROOT / "data", tmp_path / "data")
    monkeypatch.chdir(tmp_path)


def test_the_readmes_commands(tmp_path, capsys):
    lines = [line for block in blocks("README.md", "sh") for line in block.splitlines()]
    commands = [shlex.split(line, comments=True)[1:] for line in lines if line.startswith("jlink-fast ")]
    assert len(commands) >= 4
    for arguments in commands:
        with pytest.raises(SystemExit) as exited:
            main(arguments)
        assert exited.value.code == 0, arguments
        assert (
            (tmp_path / arguments[-1]).stat().st_size
            if "-o" in arguments
            else "MESH:" in capsys.readouterr().out
        )


@pytest.mark.parametrize("page", ["README.md", "docs/python.md"])
def test_python_examples_print_what_they_say(page, capsys):
    code = "".join(blocks(page, "python"))
    exec(code, {})
    printed, promised = capsys.readouterr().out.splitlines(), re.findall(r"print\(.*\)  # (.*)", code)
    assert promised
    assert set(promised) <= set(printed)


def public_functions():
    """Those of Spark and Ray are left to the tests that start these engines."""
    members = [*inspect.getmembers(jlink_fast, inspect.isfunction), *vars(Annotator).items()]
    return [each for name, each in members if not name.startswith(("_", "annotate_spark", "annotate_ray"))]


@pytest.mark.parametrize("function", public_functions(), ids=lambda function: function.__name__)
def test_each_public_function_has_an_example_that_runs(function):
    check_example(function)


@pytest.mark.parametrize(
    "page", [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))], ids=lambda page: page.name
)
def test_links(page):
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
        linked = page.parent / target if target else page
        assert linked.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", linked.read_text(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", each).lower().replace(" ", "-") for each in headings]


def test_the_worked_example_gives_the_tables_that_it_shows(command):
    duckdb = pytest.importorskip("duckdb")
    page = (ROOT / "docs/worked-example.md").read_text()
    steps = re.findall(r"^```(\w+)\n(.*?)^```\n\n?((?:\|[^\n]*\n)*)", page, re.MULTILINE | re.DOTALL)
    assert [language for language, _, table in steps if table] == ["sql"] * 4
    printed = ""
    for language, code, table in steps:
        if language == "csv":
            Path("corrections.csv").write_text(code)
        elif language == "sql":
            result = duckdb.sql(code)
            cells = (
                ["" if cell is None else str(cell).replace("|", r"\|") for cell in row]
                for row in (result.columns, *result.fetchall())
            )
            rows = [f"| {' | '.join(row)} |" for row in cells]
            assert rows == [line for line in table.splitlines() if "---" not in line]
        for line in code.splitlines() if language == "sh" else ():
            status, output, _ = command(*shlex.split(line)[1:])
            assert status == 0, line
            printed += output
    assert "MESH:D017671\tPlatinum Compounds" in printed
    papers = pytest.importorskip("pandas").read_excel("papers.xlsx", engine="openpyxl")
    assert papers["gene_names"].fillna("").tolist()[2:] == ["EGFR|KRAS", "ERBB2", "EGFR", ""]
    assert "NCBIGene:673\tBRAF" in command("link", "ENSG00000157764")[1]
