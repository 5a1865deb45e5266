"""A hint is derived from the answers, and is given only if it explains all of them."""

import pytest

from tests.grader import corpus
from tests.grader.conftest import TINY, read_exercises

# (exercise, returned expression, substring of the expected hint or None)
ANSWERS = [
    ("mean", "[sum(column) for column in X.T]", "This is the sum of the rows."),
    ("variance", "sum((v - x.mean()) ** 2 for v in x) / (len(x) - 1)", "This is divided by N-1."),
    ("mean", "-X.mean(0)", "wrong sign"),
    ("mean", "X.mean(0)[::-1]", "reverse order"),
    ("mean", "X.mean(0)[:, None]", "extra axis"),
    ("mean", "X.mean(0) * 2", "twice"),
    ("mean", "X.mean(0) * 0.37", "times a constant"),
    ("mean", "X.sum(0) / (len(X) - 1)", "N/(N-1)"),
    ("mean", "X.mean(0) + 3.5", "plus a constant"),
    ("mean", "X.mean(0).astype(int)", "lost its fractions"),
    ("variance", "x.std()", "square missing"),
    ("variance", "x.var() ** 2", "square root missing"),
    ("variance", "x.var() * np.log(2)", "ln 2"),
    ("variance", "x.var() * len(x)", "N times"),
    ("mean", "[4 / 3, 5 / 3]", "same answer for every input"),
    ("mean", "np.median(X, axis=0)", None),
    ("mean", "X.mean(0) * (2 if len(X) % 2 else -1)", None),
    ("variance", "x.var(ddof=len(x) % 3)", None),
]


def test_hint_is_given_only_for_matching_mistake(run_grader, tmp_path):
    for index, (name, answer, _) in enumerate(ANSWERS):
        old = "X.sum(axis=0) / len(X)" if name == "mean" else "np.var(x)"
        corpus.write_files(
            tmp_path / f"class/s{index}", {corpus.FILE: corpus.RIGHT.replace(old, answer)}
        )
    run_grader("batch", tmp_path / "class", "--out", tmp_path / "out", "--scores-only", cwd=TINY)
    for index, (name, answer, hint) in enumerate(ANSWERS):
        exercises = read_exercises(tmp_path / f"out/students/s{index}")
        incorrect = exercises.pop(name)
        assert incorrect["status"] != "passed"
        if hint:
            assert hint in (incorrect["diagnosis"] or ""), answer
        else:
            assert not incorrect["diagnosis"], answer
        assert not any(exercise["diagnosis"] for exercise in exercises.values())


def test_known_mistake_is_diagnosed_despite_edge_case_failure(grade_submission):
    exercises = grade_submission("def variance(x):\n    return x.var(ddof=1)")
    assert exercises["variance"]["diagnosis"] == "This is divided by N-1."


def test_known_mistake_is_diagnosed_despite_an_exception_in_another_case(grade_submission):
    exercises = grade_submission("def mean(X):\n    assert len(X) > 3\n    return X.sum(0)")
    assert exercises["mean"]["diagnosis"] == "This is the sum of the rows."


def test_ambiguous_mistakes_give_no_hint(grade_submission, course):
    with (course / "reference/mistakes/ch01_basics.py").open("a") as file:
        file.write('mistake("variance", "Other.", change={"x - np.average(x)": "x + 0"})\n')
    code = corpus.RIGHT.replace("np.var(x)", "np.mean(x**2)")
    assert grade_submission(code)["variance"]["diagnosis"] == "The mean is not subtracted."
    assert grade_submission(code, cwd=course)["variance"]["diagnosis"] is None


@pytest.mark.parametrize(
    "correct, incorrect, hint",
    [
        ("np.outer(x, x[:3])", "np.outer(x[:3], x)", "transposed"),
        ("np.argsort(x)", "np.argsort(x) + 1", "count from 0"),
        ("x / x.sum()", "x", "not normalised"),
        ("np.log(x).sum(keepdims=True)", "np.log(x.prod(keepdims=True))", "underflow"),
    ],
)
def test_generic_patterns_are_diagnosed_for_arrays(
    grade_submission, course, correct, incorrect, hint
):
    corpus.write_files(
        course,
        {
            "reference/ch03_more.py": "import numpy as np\nfrom grader import exercise\n"
            f'@exercise(1)\ndef f(x) -> np.ndarray:\n    """F."""\n    return {correct}\n',
            "tests/hidden/test_ch03_more.py": "import pytest\nfrom grader import case_rng, expect\n"
            "from exercises.ch03_more import f\nfrom reference import ch03_more\n"
            "@pytest.mark.exercise('f')\n@pytest.mark.parametrize('n', [4, 6, 2000])\n"
            "def test_f(n):\n    x = case_rng().random(n)\n"
            "    expect.close(f(x), ch03_more.f(x))\n",
        },
    )
    code = {"ch03_more.py": f"import numpy as np\ndef f(x):\n    return {incorrect}\n"}
    assert hint in grade_submission(code, "--only", "f", cwd=course)["f"]["diagnosis"]


SPECTRUM_COURSE = {
    "reference/ch03_more.py": '''import numpy as np
from grader import exercise

@exercise(1, same=("close", "up_to_sign"))
def spectrum(X) -> tuple[np.ndarray, np.ndarray]:
    """Eigenvalues and eigenvectors of the covariance."""
    centred = X - X.mean(0)
    values, vectors = np.linalg.eigh(centred.T @ centred / len(X))
    order = np.argsort(-values)
    return values[order], vectors[:, order]
''',
    "reference/mistakes/ch03_more.py": """from grader import mistake
from reference import ch03_more as reference

mistake("spectrum", "Uncentred.", change={"X - X.mean(0)": "X"})
mistake("spectrum", "Divisor.", change={"len(X)": "(len(X) - 1)"})
mistake("spectrum", "Rows.", change={"vectors[:, order]": "vectors[order].T"})

@mistake("spectrum", "Roots.")
def takes_roots(X):
    values, vectors = reference.spectrum(X)
    return values**0.5, vectors
""",
    "tests/public/test_ch03_more.py": """import numpy as np, pytest
from exercises.ch03_more import spectrum
from grader import expect

@pytest.mark.exercise("spectrum")
@pytest.mark.parametrize("seed", range(3))
def test_spectrum(seed):
    X = np.random.default_rng(seed).random((9, 4))
    expected_vectors, expected_values, _ = np.linalg.svd(np.cov(X.T, ddof=0))
    values, vectors = spectrum(X)
    expect.close(values, expected_values)
    expect.up_to_sign(vectors, expected_vectors)
""",
}
SPECTRUM = """import numpy as np
def spectrum(X):
    centred = X - X.mean(0)
    w, V = np.linalg.eig(centred.T @ centred / len(X))
    order = np.argsort(w)[::-1]
    return w[order], V[:, order]
"""
# (replacements in SPECTRUM, expected diagnosis)
DERIVED_MISTAKES = [
    ({"V[:, order]": "V[order].T"}, "Rows."),
    (
        {" - X.mean(0)": "", "len(X)": "(len(X) - 1)"},
        "There are two mistakes. (1) Uncentred. (2) Divisor.",
    ),
    (
        {" - X.mean(0)": "", "w[order]": "np.sqrt(w[order])"},
        "There are two mistakes. (1) Uncentred. (2) Roots.",
    ),
    ({"len(X)": "(len(X) - 1)", "V[:, order]": "V**2"}, "Divisor."),
    ({"X.mean(0)": "np.median(X, 0)"}, None),
]


@pytest.mark.parametrize("in_handout", [False, True])
def test_pairs_variants_and_tuple_items_are_diagnosed(run_grader, course, tmp_path, in_handout):
    corpus.write_files(course, SPECTRUM_COURSE)
    if in_handout:
        run_grader("handout", tmp_path / "handout", cwd=course)
        course = tmp_path / "handout"
    for replacements, expected in DERIVED_MISTAKES:
        source = SPECTRUM
        for old, new in replacements.items():
            source = source.replace(old, new)
        corpus.write_files(course / "exercises", {"ch03_more.py": source})
        run_grader("check", "spectrum", cwd=course, status=1)
        assert read_exercises(course / "build/check")["spectrum"]["diagnosis"] == expected
