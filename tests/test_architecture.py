"""The rules of docs/architecture.md that the import contracts in pyproject.toml cannot state."""

import re
from graphlib import TopologicalSorter

import grimp

from tests.support import ROOT

APP = ROOT / "app/gradrill"


def files_with(pattern):
    found = (file for file in APP.rglob("*.py") if re.search(pattern, file.read_text("utf-8")))
    return {str(file.relative_to(APP)) for file in found}


def test_there_is_no_cycle_of_files():
    graph = grimp.build_graph("gradrill", "gradrill_graders", "gradrill_problems", cache_dir=None)
    imports = {name: graph.find_modules_directly_imported_by(name) for name in graph.modules}
    assert len(list(TopologicalSorter(imports).static_order())) == len(imports) > 300


def test_routes_pages_and_commands_open_no_write_transaction():
    writers = files_with(r"\.writing\(")
    assert "work/attempts/answering.py" in writers
    assert not [file for file in writers if file.startswith(("web/", "cli/"))]


def test_only_the_ledger_records_a_grade_or_a_result():
    pattern = r"(?<!class )\b(Grading|Result)\((\*\*|\s*attempt_id)|values\(summarised=False"
    assert files_with(pattern) == {"work/marks/ledger.py"}
