"""What the written problems show, and what they make of answers that are model-written."""

import re

import pytest

from tests.support import marked, variant_of


@pytest.mark.parametrize(
    ("text", "verdict"),
    [
        ("dp/dz = e^-z/(1+e^-z)^2 = p(1-p)", "correct"),
        ("dp/dz = -(1+e^-z)^-2 (-e^-z)\n= p(1-p)", "correct"),
        ("dp/dz = p^2 e^-z\n= p^2 (1/p - 1) = p(1-p)", "correct"),
        ("dp/dz = (1/(1+e^-z)) (e^-z/(1+e^-z)) = p(1-p)", "correct"),
        ("p = e^z/(1+e^z)\ndp/dz = (e^z(1+e^z) - e^z e^z)/(1+e^z)^2\n= p(1-p)", "correct"),
        ("dp/dz = p(1-p)", "incorrect"),
        ("dp/dz = p - p^2 = p(1-p)", "incorrect"),
    ],
)
def test_the_sigmoids_slope_must_be_derived_and_not_quoted(text, verdict):
    assert marked("derive-sigmoid-slope", 0, {"a": text})["a"].verdict == verdict


@pytest.mark.parametrize("seed", range(5, 10))
def test_a_thresholds_variance_and_ratio_differ(seed):
    parameters = variant_of("derive-decision-threshold", seed).parameters
    assert parameters["v"] != parameters["k"]


@pytest.mark.parametrize("seed", range(5))
def test_the_filters_model_has_no_factor_of_one(seed):
    assert not re.search(r"\b1 [ab(]", variant_of("derive-filter-gradient", seed).keys["a"])


@pytest.mark.parametrize("slug", ["tripos-q3", "tripos-q3-written", "derive-attention-gradient"])
def test_the_rows_that_must_be_typed_are_listed_and_their_matrices_defined(slug):
    variant = variant_of(slug)
    text = variant.statement
    for part in variant.parts:
        text += part.prompt
        listed = {symbol.text: symbol.description for symbol in part.symbols}
        for name in (name for name in listed if "matrix" in listed[name]):
            assert f"${name}$" in text
            assert f"row i of {name}, as a column" in listed.values()
