import json

from tests.support import PCA, edited


def test_every_report_points_to_the_line(here, gradrill):
    wrong = edited(PCA, "axis=0", "axis=1")
    line = next(n for n, text in enumerate(wrong.split("\n"), 1) if "axis=1" in text)
    folder = here({"right.py": PCA, "wrong.py": wrong})
    reports = ["--report", "json", "out.json", "--report", "github", "out.txt"]
    printed = gradrill("grade", "code-pca", "right.py", "wrong.py", "--seed", "1", *reports).stdout
    assert f"Look at line {line}: " in printed
    results = map(json.loads, (folder / "out.json").read_text().splitlines())
    assert [result["lines"] for result in results] == [[], [line]]
    assert f"::warning file=wrong.py,line={line}," in (folder / "out.txt").read_text()
