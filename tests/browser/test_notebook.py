import json

import pytest
from playwright.sync_api import expect

from tests.support import PCA, notebook


@pytest.mark.long
def test_a_messy_notebook_is_opened_and_gets_its_mark(student, tmp_path):
    messy = json.loads(
        notebook(
            "%matplotlib inline\nimport pandas as pd",
            "%%bash\nunzip 'digits.zip",
            PCA,
            "X = pd.read_csv('digits.csv').values\nwhile True: print(pca(X, 2))",
            "def question_two(X)\n    pass",
        )
    )
    messy["cells"][-1]["outputs"] = [{"data": {"image/png": "A" * 3_000_000}}]
    (tmp_path / "work.ipynb").write_text(json.dumps(messy))
    (tmp_path / "broken.ipynb").write_text("{")
    student.goto("/problems/code-pca")
    editor, opener = student.locator(".cm-content"), student.locator(".opener")

    def choose(name):
        with student.expect_file_chooser() as chooser:
            student.get_by_role("button", name="Open a file or notebook").click()
        chooser.value.set_files(tmp_path / name)

    choose("broken.ipynb")
    expect(opener).to_contain_text("broken.ipynb is not a notebook")
    choose("work.ipynb")
    expect(editor).to_contain_text("# %% Cell 4")
    student.get_by_role("button", name="Undo").click()
    expect(editor).to_contain_text("Return (components")

    choose("work.ipynb")
    expect(opener).to_contain_text("Opened work.ipynb")
    student.get_by_role("button", name="Submit").click()
    expect(student.get_by_role("heading", name="Correct")).to_be_visible()
    expect(student.locator(".result")).to_contain_text("Left out, as your answer does not need it")
