"""pandas, scikit-learn and an operator's own libraries."""

import os

import msgspec
import numpy as np
import pandas as pd
import pytest

from gradrill_graders.code.calls import Call
from gradrill_graders.code.comparison import fault_in
from gradrill_graders.code.display import show_call
from gradrill_graders.code.tables import Column, Table
from gradrill_graders.code.values import Value, decode_argument, decode_result, encode, plain
from gradrill_graders.sandbox.libraries import likely_wanted
from tests.support import run, source_of
from tests.tasks import marked, problem_with

MIXED = pd.DataFrame(
    {
        "real": [1.5, np.nan, np.inf],
        "whole": pd.array([1, None, 3], "Int64"),
        "text": ["a", None, "é"],
        "size": pd.Categorical(["s", "l", None], ["s", "m", "l"], ordered=True),
        "day": pd.to_datetime(["2020-01-02", None, "2021-03-04"]),
        "flag": [True, False, True],
    },
    index=pd.Index(["x", "y", "z"], name="key"),
)
WAGES = pd.DataFrame({"pay": [9e5, 1e6], "rate": [0.1, np.nan], "job": ["a", "b"]}, index=[4, 2])
LABELS = problem_with("""
    import pandas as pd
    code = Code(functions=["label"], libraries=["pandas", "scikit-learn"], seconds=12,
                solution="def label(X, y, Z): return np.where(Z.size > 0, 'big', 'small')")

    @code.scored_cases("Accuracy", accuracy, zero=0.5, full=0.9)
    def labels(rng):
        X = pd.DataFrame({"size": rng.choice([-1.0, 1], 60), "noise": rng.random(60) / 9})
        y = X["size"].map({1: "big", -1: "small"})
        yield code.call("label", X[:40], y[:40], X[40:]), y[40:]
""")


def sent(value):
    return msgspec.json.decode(msgspec.json.encode(encode(value)), type=Value)


def fault(expected, result):
    return fault_in(Call(lambda: expected), decode_result(sent(plain(result))), None)


@pytest.mark.parametrize(
    "frame",
    [MIXED, MIXED[:0], WAGES.set_index(["job", "pay"]), WAGES.groupby("job").agg(["min", "max"])],
)
def test_a_frame_arrives_as_it_was(frame):
    pd.testing.assert_frame_equal(decode_argument(sent(frame)), frame)
    pd.testing.assert_series_equal(
        decode_argument(sent(frame.iloc[:, 0].rename(0))), frame.iloc[:, 0].rename(0)
    )
    assert fault(frame, frame.copy()) is None


def test_a_shown_call_can_be_run():
    def same(frame, series):
        return frame

    *lines, last = show_call(Call(same, WAGES, WAGES["job"])).split("\n")
    exec("\n".join(lines), names := {"same": same})
    pd.testing.assert_frame_equal(eval(last, names), WAGES)


@pytest.mark.parametrize(
    ("expected", "result"),
    [
        (WAGES, WAGES[["job", "rate", "pay"]].astype({"pay": int, "job": "category"})),
        (WAGES, WAGES.assign(pay=WAGES.pay + 1, rate=WAGES.rate.astype("Float32"))),
        (WAGES.reset_index(drop=True), WAGES),
        (WAGES.pay.reset_index(drop=True), [9e5, 1e6]),
        (WAGES.pay.to_numpy(), WAGES.pay),
        (np.eye(2), pd.DataFrame(np.eye(2))),
        (["a", "b"], WAGES.job.unique()),
        (np.array(["a", "b"]), ("a", "b")),
    ],
)
def test_the_same_values_in_another_form_are_right(expected, result):
    assert fault(expected, result) is None


@pytest.mark.parametrize(
    ("result", "words"),
    [
        (WAGES.assign(rate=[0.2, np.nan]), "Row 0 of column 'rate' of the result should be 0.1, "),
        (WAGES.fillna(0), "should be missing, but is 0"),
        (WAGES.assign(pay=np.nan), "should be 900000, but is missing"),
        (WAGES.assign(job=["a", "c"]), "should be 'b', but is 'c'"),
        (WAGES.assign(job=[0, 1]), "should be 'a', but is 0"),
        (WAGES.assign(pay="high"), "Expected numbers in column 'pay'"),
        (WAGES.reset_index(drop=True), "Row 0 of the index of the result should be 4"),
        (WAGES.sort_index(), "of the index"),
        (WAGES[:1], "rows in the result should be 2, but is 1"),
        (WAGES.assign(extra=1), "The columns of the result should be"),
        (WAGES.pay, "Expected a data frame as the result, but got a series"),
        (np.ones((2, 3)), "but got an array of shape (2, 3)"),
    ],
)
def test_a_frame_that_differs_is_wrong(result, words):
    assert words in fault(WAGES, result)


@pytest.mark.parametrize(
    "forged",
    [
        Table("series", []),
        Table("series", [Column(None, "O", bytes(8))]),
        Table("series", [Column(None, "int64", bytes(3))]),
        Table("frame", [Column(None, "int64", [1])], [Column(None, "int64", [1, 2])]),
    ],
)
def test_a_forged_table_is_no_result(forged):
    with pytest.raises(ValueError, match=r"not a|multiple"):
        decode_result(forged)


def test_only_what_a_problem_allows_is_warmed_while_a_student_types():
    typed = ["import numpy as np\nfrom sklearn import svm\nimport torch"]
    assert likely_wanted(source_of("code-pca-frame"), typed) == {"pandas", "sklearn"}
    assert not likely_wanted(source_of("code-ols"), typed)


@pytest.mark.long
def test_both_libraries_work_when_confined(either_grader):
    answer = """
        import pandas as pd
        from sklearn import cluster, ensemble, linear_model, model_selection, neighbors, svm

        def label(X, y, Z):
            print(X.assign(y=y).groupby("y").agg(["mean"]), X.describe(), pd.crosstab(y, y))
            X.info(), X.to_dict(), X.query("size > 0").to_string(), pd.cut(X.noise, 2)
            cluster.KMeans(2).fit(X)
            for model in (
                ensemble.HistGradientBoostingClassifier(max_iter=2),
                ensemble.RandomForestClassifier(2, n_jobs=-1),
                neighbors.KNeighborsClassifier(n_jobs=-1),
                linear_model.LogisticRegression(),
            ):
                model.fit(X, y).predict(Z)
            search = model_selection.GridSearchCV(svm.SVC(), {"C": [1, 2]}, cv=2, n_jobs=4)
            return search.fit(X, y).predict(Z)
    """
    part = marked(either_grader, LABELS, answer)
    assert part.verdict == "correct", part


@pytest.mark.long
def test_a_frame_needs_no_import_and_an_error_on_one_is_told(grader):
    right = "def label(X, y, Z): return ['small' if s < 0 else 'big' for s in Z['size']]"
    assert marked(grader, LABELS, right).verdict == "correct"
    assert (
        "KeyError on line 1: 'Size'"
        in marked(grader, LABELS, right.replace("'size", "'Size")).message
    )


@pytest.mark.long
def test_an_operator_can_offer_another_package(tmp_path):
    solution = "def digits(): return 4"
    declared = f"code = Code(functions=[digits], libraries=['jinja2'], solution={solution!r})"
    (tmp_path / "own.py").write_text(
        problem_with(
            f"def digits(): return 4\n{declared}\ncode.cases('A')(lambda _: [Call(digits)])"
        )
    )
    (tmp_path / "answer.py").write_text(
        "import jinja2.sandbox\ndef digits(): return len(jinja2.Template('{{ 1|e }}234').render())"
    )
    arguments, offering = ("grade", "own.py", "answer.py"), {"GRADRILL_LIBRARIES": "jinja2"}
    assert run(*arguments, cwd=tmp_path, env=os.environ | offering).returncode == 0
    assert "No library jinja2" in run(*arguments, cwd=tmp_path).stdout
