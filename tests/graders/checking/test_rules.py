"""Each rule of the publishing check, against a problem that is broken in just that way."""

import psutil
import pytest

from gradrill.catalogue import starters
from gradrill_graders.checking.checker import Checker
from gradrill_graders.judging.backend import LOW_PRIORITY
from gradrill_graders.judging.judge import load
from tests.support import edited, line_of

NUMBER, PARTS, CHOICE, CODE = map(starters.source, ("number", "parts", "choice", "code"))
DRAW = 'return {"a": rng.integers(2, 10),'
PROMPT = '"Where is $x$ after one step?"'
ALTERNATIVE = "def variance(x): return (x - x.mean()) @"


def case(name, source, changes, rule, words, at):
    return pytest.param(edited(source, *changes), rule, words, at, id=name)


def prompt(name, text, words):
    return case(name, NUMBER, [PROMPT, text], "text", words, text)


def alternative(name, first, words, *more):
    new = f"def variance(x):\\n {first}\\n return (x - x.mean()) @"
    return case(name, CODE, [ALTERNATIVE, new, *more], "solution", words, "A dot product")


def carry(name, returned, rule, words, at="variance = Part"):
    return case(name, PARTS, ["Number(spread(own_mean))", returned], rule, words, at)


UNSEEDED = '__import__("random").randrange(1, 10**9)'  # never so small as to hide a mistake
BROKEN = [
    case(
        "global randomness",
        NUMBER,
        [DRAW, f'return {{"a": {UNSEEDED},'],
        "repeatable",
        "other parameters",
        "@problem.draw",
    ),
    case(
        "randomness as the file loads",
        NUMBER,
        [DRAW, 'return {"a": A,', "problem = ", f"A = {UNSEEDED}\nproblem = "],
        "repeatable",
        "other parameters",
        "@problem.draw",
    ),
    case(
        "a counter",
        NUMBER,
        [DRAW, 'return {"a": next(N),', "problem = ", "N = iter(range(2, 9999))\nproblem = "],
        "repeatable",
        "other parameters",
        "@problem.draw",
    ),
    case(
        "randomness in ask",
        NUMBER,
        ["2 * a * x", '2 * a * x + __import__("random").random()'],
        "repeatable",
        "another question",
        "@problem.ask",
    ),
    case(
        "unseeded cases",
        CODE,
        ["rng.normal(5", "np.random.normal(5"],
        "repeatable",
        "Long samples",
        '"Long samples"',
    ),
    case(
        "one variant",
        PARTS,
        ["rng.integers(1, 10, size=4)", "[1, 2, 4, 8]"],
        "varied",
        "same question",
        "@problem.draw",
    ),
    case(
        "a draw that only shuffles",
        CHOICE,
        [", show=4", "", "@problem.ask", "problem.draw(lambda rng: {})\n@problem.ask"],
        "varied",
        "same question",
        "problem.draw",
    ),
    case(
        "one answer",
        PARTS,
        ["rng.integers(1, 10, size=4)", "rng.permutation([1, 2, 4, 8])"],
        "varied",
        "same answers",
        "@problem.draw",
    ),
    case(
        "a value that is never shown",
        NUMBER,
        ["<<a>>x^2$ from $x = <<x>>$", "x^2$"],
        "varied",
        "same question but have different keys",
        "@problem.draw",
    ),
    prompt("braces for a placeholder", '"Is it {rate}?"', "Write <<rate>>"),
    carry("a carry that raises", "Number(spred(own_mean))", "runs", "NameError", "spred"),
    carry("a carry of the wrong type", "spread(own_mean)", "key", "not a float"),
    carry("a carry that is not the key", "Number(spread(own_mean + 1))", "key", "`carry` gives"),
    case(
        "a starter that is not Python",
        CODE,
        ["):\n            ...", ")"],
        "starter",
        "Syntax",
        "starter=",
    ),
    case(
        "cases that are returned",
        CODE,
        ["yield Call(variance, rng.n", "return Call(variance, rng.n"],
        "runs",
        "must `yield`",
        '"Long samples"',
    ),
    prompt("unknown placeholder", '"Is it <<y>>?"', "no value for <<y>>"),
    prompt("mistyped placeholder", '"Is it << x >>?"', "not filled"),
    prompt("half a placeholder", '"Is it $<<x>$?"', "not filled"),
    prompt("stray dollar", '"Where is $x after one step?"', "no partner"),
    prompt("open brace", r'r"Find $\frac{x}{2$."', "lacks a }"),
    prompt("open bracket", r'r"Find $\left(x)$."', r"lacks a \right"),
    prompt("other ending", r'r"$\begin{bmatrix} x \end{pmatrix}$"', r"stray \end{pmatrix}"),
    prompt("unknown command", r'r"Find $\thetta$."', r"no command \thetta"),
    prompt("two superscripts", r'r"Find $x^a^b$."', "two superscripts"),
    prompt("percent", 'r"Find $5% x$."', "hides the rest"),
    prompt("not raw", r'"Find $\beta + 1$."', r"\beta as an escape"),
    prompt("not raw, with a tab", r'"Find $\theta$."', r"\theta as an escape"),
    prompt("not raw, with a new line", r'"Find $\nabla f$."', r"\nabla as an escape"),
    prompt("no dollars", r'r"Find \sqrt{2}."', "not between dollar signs"),
    case(
        "an option that is rarely dealt",
        CHOICE,
        ["Its square root has.", "Its $root has."],
        "text",
        "no partner",
        "Its $root",
    ),
    case(
        "a key that its own check refuses",
        PARTS,
        [
            "carry=lambda own_mean: Number(spread(own_mean))",
            "joint=lambda m: Number(spread(m) + 9)",
        ],
        "key",
        "key of part b",
        "variance = Part",
    ),
    case(
        "anything passes",
        PARTS,
        ["Number(np.mean(x))", "Number(np.mean(x), accept=lambda value: value != 0)"],
        "empty",
        "picked at random",
        "mean = Part",
    ),
    case(
        "a mistake that is the key",
        NUMBER,
        ["x + rate * gradient", "x - rate * gradient"],
        "mistake",
        "ascent keeps giving the key",
        '"ascent"',
    ),
    case(
        "a mistake that is carried forward",
        PARTS,
        ["Number(spread(own_mean))", "Number(spread(own_mean) * 4 / 3)"],
        "mistake",
        "n-minus-one earns marks",
        '"n-minus-one"',
    ),
    case(
        "a mistake of the wrong kind",
        NUMBER,
        ["x + rate * gradient", "[1, 2]"],
        "mistake",
        "The mistake ascent",
        '"ascent"',
    ),
    case(
        "two mistakes in code that look alike",
        CODE,
        ['"x**2"})', '"x**2"})\ncode.mistake("twin", "Same.", {"- mean)": "- 0)"})'],
        "mistake",
        "twin is taken for uncentred",
        '"twin"',
    ),
    case(
        "a hook that fails as a mistake is named",
        CODE,
        ['"x**2"})', '"x**2"}, fits=lambda *_: 1 / 0)'],
        "runs",
        "ZeroDivisionError",
        "1 / 0",
    ),
    case(
        "a solution that is not the reference",
        CODE,
        ["float(np.var(x))", "float(np.std(x))"],
        "solution",
        "The solution fails",
        "solution=",
    ),
    case(
        "a solution that raises",
        CODE,
        ["mean = sum(x)", "mean = summ(x)"],
        "solution",
        "NameError",
        "summ(x)",
    ),
    case(
        "a ban on a name that does not exist",
        CODE,
        ["functions=", "forbidden=['numpy.varr'], functions="],
        "solution",
        "varr",
        "solution=",
    ),
    alternative("a wrong alternative", "x = x[1:]", "“A dot product” fails"),
    alternative(
        "a slow alternative",
        "import time; time.sleep(0.3 * (len(x) == 2))",
        "too near the time limit",
        "functions=",
        "seconds=1, functions=",
    ),
    alternative("a hungry alternative", "bytearray(150 * 2**20)", "fit in half"),
    case("a starter that passes", CODE, ["...", "return x.var()"], "starter", "100%", "starter="),
    case(
        "a wrong solution that passes",
        CODE,
        ['"x**2"', '"(mean - x) ** 2"'],
        "wrong-solution",
        "uncentred passes every case",
        '"uncentred"',
    ),
    case(
        "a wrong solution that is not Python",
        CODE,
        ['"x**2"', '"x**"'],
        "wrong-solution",
        "Syntax error",
        '"uncentred"',
    ),
]


@pytest.mark.parametrize("kind", [kind for kind in starters.KINDS if kind not in starters.TASKS])
def test_each_starter_passes_with_nothing_to_report(checker, kind):
    report = checker.check(starters.source(kind), 20)
    assert (report.passed, report.seeds, report.findings) == (True, 1 if kind == "quiz" else 20, ())


@pytest.mark.parametrize(("source", "rule", "words", "at"), BROKEN)
def test_a_broken_problem_is_refused_for_the_right_reason(checker, source, rule, words, at):
    report = checker.check(source, 10)
    assert not report.passed
    found = [(f.rule, f.line) for f in report.findings if words in f.message]
    assert (rule, line_of(source, at)) in found, report.findings


@pytest.mark.parametrize(
    "text",
    [
        r"It costs \$5, and `$x` or `<<a b>>` is code.",
        r"$\left\{ x \right.$",
        r"$$\begin{aligned} a &= b \\ c &= d \cr \sum\limits_i x_i^2 \end{aligned}$$",
        "A line\nequal to $x$, then\nnot $y$.",
        r"$a \ll b$, $5\%$, $x_i^2$ and <b>bold</b>.",
    ],
)
def test_sound_text_is_not_refused(checker, text):
    assert checker.check(edited(NUMBER, PROMPT, repr(text)), 1).findings == ()


def test_a_rare_fault_is_found_with_its_seed(checker):
    source = edited(NUMBER, "gradient = 2 * a * x", "gradient = 2 * a * x + 0 // (a * x - 18)")
    (finding,) = checker.check(source).findings
    parameters = load(NUMBER).variant(finding.seed).parameters
    assert parameters["a"] * parameters["x"] == 18
    assert (finding.rule, finding.line) == ("runs", line_of(source, "0 // (a"))


def test_a_wrong_solution_is_caught_though_it_passes_on_one_seed_only(checker):
    source = edited(CODE, '"x**2"', '"(x - mean) ** 2 + (x[0] < 8)"', "(20, 100)", "(20,)")
    source = edited(source, "(2, 3, 5)", "(2,)")
    (finding,) = checker.check(source).findings
    assert (finding.rule, finding.seed > 0) == ("wrong-solution", True)


def test_a_mutant_shows_a_hole_in_the_cases_without_barring_publication(checker):
    guarded = "if len(x) > 500:\n                return 7\n            mean = sum"
    source = edited(CODE, "mean = sum", guarded)
    report = checker.check(source, 5)
    assert report.passed
    survivors = {(f.severity, f.rule, f.line, f.message.split("to: ")[1]) for f in report.findings}
    line = line_of(source, "if len(x)")
    assert survivors == {
        ("warning", "mutant", line, "if len(x) >= 500:"),
        ("warning", "mutant", line, "if len(x) > 501:"),
        ("warning", "mutant", line + 1, "return 8"),
    }
    excused = source + 'code.equivalent("return 8", "Never reached.")\n'
    assert len(checker.check(excused, 5).findings) == 2


def test_a_predicate_that_lets_zero_through_is_a_warning(checker):
    source = edited(NUMBER, "Number(after)", "Number(after, accept=lambda v: v * (v - after) == 0)")
    source = edited(source, "[0.01, 0.1]", "[1, 2]")
    report = checker.check(source, 5)
    assert (report.passed, report.findings[0].rule) == (True, "empty")


def test_a_form_that_is_always_redrawn_is_a_warning(checker):
    source = edited(
        NUMBER,
        *(DRAW, f'{DRAW} "way": rng.choice(["up", "down"]),', "def ask(", "def ask(way, "),
        *("x + rate * gradient", "after + (way == 'up')"),
    )
    (finding,) = checker.check(source, 50).findings
    assert (finding.severity, "No student will get way='down'" in finding.message) == ("warning", 1)


def test_a_number_that_is_shown_rounded_is_a_warning(checker):
    (finding,) = checker.check(edited(NUMBER, "rng.integers(1, 10)", "rng.random()"), 5).findings
    assert (finding.severity, finding.message[:20]) == ("warning", "<<x>> is shown to fi")


def test_an_exercise_whose_cases_alone_vary_can_be_published(checker):
    report = checker.check(edited(CODE, "rng.permutation(10)[:4]", "[1, 2]"), 10)
    assert (report.passed, "with_examples" in report.findings[0].message) == (True, True)


def test_a_check_that_takes_too_long_is_stopped(checker):
    report = checker.check(NUMBER, seconds=0)
    assert (report.passed, report.seeds) == (False, 1)


def test_progress_is_reported_and_the_work_has_low_priority():
    steps, before = [], set(psutil.Process().children(recursive=True))
    with Checker() as checker:
        checker.check(CODE, 5, lambda done, total: steps.append(done / total))
        ours = set(psutil.Process().children()) - before
        assert {process.nice() for process in ours} == {LOW_PRIORITY}
    assert steps == sorted(steps)
    assert steps[-1] > 0.9
