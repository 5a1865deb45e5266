"""Ordinary library calls have the same outcome in `check` and under each confinement backend."""

import json
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import pytest

from grader.course.config import Limits, load_course
from grader.protocol.codec import decode_value, encode_value
from grader.protocol.messages import Call, Returned, decode_reply, encode_message
from grader.sandbox.factory import WorkerFactory
from grader.submission.model import SourceFile, Submission
from tests.grader.conftest import TINY

EVALUATOR = """
import importlib, json, os, re, sys

def evaluate(lines, outside):
    os.mkdir("d")
    for path in ("a.txt", "d/b.txt"):
        open(path, "w").write("text")
    outcomes, preloaded = {}, set(sys.modules)
    for line in lines:
        namespace = {"OUTSIDE": outside}
        for path in re.findall(r"(?<![\\w.\\"])[a-zA-Z]\\w+(?:\\.\\w+)+", line):
            names = path.split(".")
            for end in range(1, len(names)):
                try:
                    importlib.import_module(".".join(names[:end]))
                    namespace[names[0]] = sys.modules[names[0]]
                except ImportError:
                    break
        try:
            outcomes[line] = "returns " + repr(eval(line.removeprefix("! "), namespace))
        except Exception as error:
            is_expected = line.startswith("!") and isinstance(error, OSError)
            outcomes[line] = "refused" if is_expected else f"raises {error!r}"
    return json.dumps([outcomes, sorted(set(sys.modules) - preloaded)])
"""
SKLEARN_AND_PANDAS_CALLS = """
sklearn.model_selection.cross_val_score(sklearn.svm.SVC(), *sklearn.datasets.load_iris(return_X_y=True), n_jobs=-1)
sklearn.ensemble.RandomForestClassifier(5, n_jobs=2).fit(numpy.eye(4), [0, 1, 0, 1]).predict_proba(numpy.eye(4))
sklearn.ensemble.HistGradientBoostingRegressor(max_iter=2).fit(numpy.eye(4), range(4)).n_iter_
sklearn.cluster.KMeans(2).fit(numpy.random.rand(9, 2)).inertia_
sklearn.neighbors.KNeighborsClassifier(1).fit(numpy.eye(2), [0, 1]).predict(numpy.eye(2))
sklearn.model_selection.GridSearchCV(sklearn.linear_model.Ridge(), {"alpha": [1, 2]}, cv=2).fit(numpy.eye(6), range(6)).best_params_
sklearn.pipeline.make_pipeline(sklearn.preprocessing.StandardScaler(), sklearn.decomposition.PCA(1)).fit_transform(numpy.eye(3)).shape
sklearn.model_selection.train_test_split(list(range(9))), sklearn.datasets.load_digits().data.shape
pandas.DataFrame({"a": [1, 1], "b": [2, 3]}).groupby("a").agg(["mean", "std"]).to_dict()
pandas.DataFrame(numpy.eye(3)).to_csv("p.csv"), pandas.read_csv("p.csv").describe()
pandas.DataFrame(numpy.eye(9)).sample(2).merge(pandas.DataFrame([[0.0]])).to_json()
pandas.DataFrame({"a": [1], "b": [2]}).pivot_table("b", "a").query("b > 1")
pandas.date_range("2027", periods=2, tz="Asia/Shanghai"), pandas.Series([1, 2]).plot().name
"""  # noqa: E501
TORCH_CALLS = """
torch.rand(2), torch.nn.Linear(2, 1).weight, torch.empty(2)
(m := torch.nn.Linear(2, 1))(torch.ones(2)).backward(), torch.optim.Adam(m.parameters()).step(), m.bias
(m := torch.nn.Conv2d(1, 1, 2))(torch.ones(1, 1, 3, 3)).sum().backward(), torch.optim.SGD(m.parameters()).step()
torch.optim.lr_scheduler.StepLR(torch.optim.AdamW(torch.nn.LSTM(2, 2).parameters()), 1).get_last_lr()
list(torch.utils.data.DataLoader(torch.utils.data.TensorDataset(torch.arange(6)), 2, shuffle=True))
torch.save(torch.eye(2), "t.pt"), torch.load("t.pt")
torch.nn.TransformerEncoderLayer(4, 2)(torch.ones(1, 4)).shape, torch.linalg.svd(torch.eye(2)).S
torch.autograd.functional.jacobian(torch.sin, torch.zeros(1)), torch.cuda.is_available()
torch.ones(200 << 20, dtype=torch.uint8).max(), torch.get_num_threads(), torch.manual_seed(1).initial_seed()
"""  # noqa: E501
BACKENDS = ["landlock", pytest.param("user", marks=pytest.mark.root)]


def evaluate_calls(text, libraries, outside_file, confined):
    """Return the outcome of each line of `text`, and the modules that the worker had to import."""
    lines = [line for line in text.splitlines() if line and not line.startswith("#")]
    course = replace(load_course(TINY), allowed_imports=libraries, limits=Limits(call_seconds=60))
    files = {"calls": SourceFile("calls.py", f"# {libraries}{EVALUATOR}")}
    with (
        closing(WorkerFactory(course, confined, emulated=True)) as factory,
        closing(factory.create_client(Submission(files), course.limits)) as client,
    ):
        call = Call("calls", "evaluate", encode_value([[lines, str(outside_file)], {}]))
        results = []
        for _ in range(2 if confined else 1):  # the libraries must survive a reset
            client.start_exercise("calls")
            reply = decode_reply(client.exchange(encode_message(call), False, True))
            assert isinstance(reply, Returned), reply
            results.append(json.loads(decode_value(reply.value)))
    outcomes, imported = results[0]
    assert results[-1][0] == outcomes
    prefixes = {line: "refused" if line.startswith("!") else "returns" for line in lines}
    assert {k: v for k, v in outcomes.items() if not v.startswith(prefixes[k])} == {}
    return outcomes, imported


@pytest.fixture
def compare_calls(tmp_path, monkeypatch, backend):
    def compare_with_home(text, *libraries):
        monkeypatch.setenv("GRADER_CONFINEMENT", backend)
        outside_file = tmp_path / "outside.txt"
        outside_file.write_text("1")
        outcomes, imported = evaluate_calls(text, libraries, outside_file, True)
        assert outcomes == evaluate_calls(text, libraries, outside_file, False)[0]
        assert [path.read_text() for path in tmp_path.iterdir()] == ["1"]
        return imported

    return compare_with_home


@pytest.mark.parametrize("backend", BACKENDS)
def test_standard_library_numpy_and_matplotlib(compare_calls):
    text = Path(__file__).with_name("library_calls.txt").read_text("utf-8")
    compare_calls(text, "numpy", "matplotlib")


@pytest.mark.parametrize("backend", BACKENDS)
def test_scikit_learn_and_pandas(compare_calls):
    imported = compare_calls(SKLEARN_AND_PANDAS_CALLS, "sklearn", "pandas", "matplotlib")
    assert len(imported) < 50, imported


@pytest.mark.torch
@pytest.mark.parametrize("backend", BACKENDS)
def test_torch(compare_calls):
    imported = compare_calls(TORCH_CALLS, "torch")
    assert len(imported) < 50, imported
