"""Courses on scikit-learn, pandas, matplotlib and torch, graded under confinement."""

import pytest

from tests.grader import corpus
from tests.grader.conftest import read_exercises

ESTIMATOR = '''
import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from grader import exercise

@exercise(points=1)
class NearestMean(ClassifierMixin, BaseEstimator):
    """Assign each sample to the class with the nearest mean."""

    def __init__(self, power=2):
        self.power = power

    def fit(self, X, y):
        self.classes_ = np.unique(y)
        self.means_ = np.array([X[y == label].mean(axis=0) for label in self.classes_])
        return self

    def predict(self, X) -> np.ndarray:
        distances = (abs(X[:, None] - self.means_) ** self.power).sum(axis=2)
        return self.classes_[distances.argmin(axis=1)]
'''
ESTIMATOR_CASES = """
import numpy as np, pytest
from sklearn.base import BaseEstimator
from sklearn.model_selection import cross_val_score
from exercises.ch01 import NearestMean
pytestmark = pytest.mark.exercise("NearestMean")
X, y = np.array([[0.0], [1], [8], [9]]), np.array(["a", "a", "b", "b"])

def test_fit_and_predict():
    model = NearestMean()
    assert model.fit(X, y) is model and isinstance(model, BaseEstimator)
    assert model.predict(X + 0.5).tolist() == y.tolist() and model.score(X, y) == 1

def test_cross_validation():
    assert cross_val_score(NearestMean(), X, y, cv=2, error_score="raise").tolist() == [1, 1]

def test_inherited_methods():
    assert NearestMean().set_params(power=1).get_params() == {"power": 1}
"""
TABLE = '''
import pandas as pd
from grader import exercise

@exercise(points=1)
def summarize(sales: pd.DataFrame) -> pd.DataFrame:
    """Return the total and the last day for each shop and size. Do not change `sales`."""
    groups = sales.groupby(["shop", pd.cut(sales.units, [0, 2, 9])], observed=True)
    return groups.agg(total=("units", "sum"), last=("day", "max"), note=("note", "first"))
'''
TABLE_CASES = """
import pandas as pd, pytest
from exercises.ch01 import summarize
from grader import expect
from reference import ch01 as reference
pytestmark = pytest.mark.exercise("summarize")

def build_sales():
    days = pd.date_range("2024-02-27", periods=4, tz="Asia/Shanghai")
    notes = pd.array([1, None, None, 4], "Int32")
    shops, units = list("甲乙甲甲"), [1, 5, 2, 7]
    return pd.DataFrame({"shop": shops, "units": units, "day": days, "note": notes})

def test_same_frame():
    pd.testing.assert_frame_equal(summarize(build_sales()), reference.summarize(build_sales()))

def test_close():
    expect.close(summarize(build_sales()), reference.summarize(build_sales()))

def test_argument_is_unchanged():
    summarize(sales := build_sales())
    pd.testing.assert_frame_equal(sales, build_sales())
"""
PLOT = '''
import matplotlib.pyplot as plt
from grader import exercise

@exercise(points=1)
def plot_squares(x):
    """Plot x squared against x, label the x axis, and return the figure."""
    figure, axes = plt.subplots()
    axes.plot(x, x**2, label="<b>squares</b>")
    axes.set_xlabel("side")
    axes.legend()
    return figure
'''
PLOT_CASES = """
import numpy as np, pytest
from matplotlib.figure import Figure
from exercises.ch01 import plot_squares
from grader import expect, plot
pytestmark = pytest.mark.exercise("plot_squares")

def test_through_matplotlib():
    figure = plot_squares(np.arange(4))
    assert isinstance(figure, Figure) and figure.axes[0].lines[0].get_ydata()[3] == 9

def test_current_figure():
    plot_squares(np.arange(4))
    [axes] = plot.capture(None, "The squares")
    assert axes.xlabel == "side"
    expect.close(axes.lines[0][:, 1], [0, 1, 4, 9])
"""
MODULE = '''
import torch
from grader import exercise

@exercise(points=1)
class Affine(torch.nn.Module):
    """Compute x * scale + shift, with parameters that start at 1 and 0."""

    def __init__(self):
        super().__init__()
        self.scale = torch.nn.Parameter(torch.ones(1))
        self.shift = torch.nn.Parameter(torch.zeros(1))

    def forward(self, x):
        return x * self.scale + self.shift
'''
MODULE_CASES = """
import pytest, torch
from exercises.ch01 import Affine
from grader import expect
pytestmark = pytest.mark.exercise("Affine")
X = torch.tensor([0.0, 1.0, 2.0])

def test_forward():
    model = Affine()
    model.scale.data.fill_(3)
    assert isinstance(model, torch.nn.Module) and list(model.state_dict()) == ["scale", "shift"]
    torch.testing.assert_close(model(X), 3 * X)

def test_gradients():
    model, x = Affine(), X.clone().requires_grad_()
    (model(model(2 * x)).sum() + model.shift.sum()).backward()
    expect.close((model.scale.grad, model.shift.grad, x.grad), ([12], [7], [2, 2, 2]))

def test_training():
    model = Affine()
    optimizer = torch.optim.Adam(model.parameters(), 0.1)
    for _ in range(150):
        optimizer.zero_grad()
        torch.nn.functional.mse_loss(model(X), 2 * X - 1).backward()
        optimizer.step()
    expect.close(model(X), [-1, 1, 3], atol=0.02)
"""


@pytest.mark.parametrize(
    "library, reference, cases, fault, statuses",
    [
        ("sklearn", ESTIMATOR, ESTIMATOR_CASES, ("argmin", "argmax"), "failed failed passed"),
        (
            "pandas",
            TABLE,
            TABLE_CASES,
            ("    groups =", "    sales['units'] += 1\n    groups ="),
            "failed failed failed",
        ),
        ("matplotlib", PLOT, PLOT_CASES, ("x**2", "x * 2"), "failed failed"),
        pytest.param(
            "torch",
            MODULE,
            MODULE_CASES,
            ("+ self.shift", "+ self.shift.detach()"),
            "passed failed failed",
            marks=pytest.mark.torch,
        ),
    ],
    ids=["estimator", "table", "plot", "module"],
)
def test_library_course_is_graded(run_grader, tmp_path, library, reference, cases, fault, statuses):
    settings = f'title = "A"\nseed = "a-private-seed"\nallowed_imports = ["numpy", "{library}"]\n'
    files = {"course.toml": settings, "reference/ch01.py": reference}
    course = corpus.write_files(tmp_path / "course", files | {"tests/public/test_ch01.py": cases})
    submissions = {"correct/ch01.py": reference, "faulty/ch01.py": reference.replace(*fault)}
    corpus.write_files(tmp_path / "class", submissions)
    run_grader("batch", tmp_path / "class", "--jobs=1", "--out", tmp_path / "out", cwd=course)
    students = tmp_path / "out/students"
    [correct], [faulty] = (read_exercises(students / s).values() for s in ("correct", "faulty"))
    assert [case["message"] for case in correct["cases"]] == [None] * len(statuses.split())
    assert [case["status"] for case in faulty["cases"]] == statuses.split()
    if library == "matplotlib":
        assert 'alt="Your answer: The squares"' in (students / "faulty/feedback.html").read_text(
            "utf-8"
        )
