"""Starter notebooks in a real kernel, and the cells that are not saved yet."""

import json
import shutil
import sys
from pathlib import Path

import nbformat
import pytest
from jupyter_client.kernelspec import KernelSpec
from jupyter_client.manager import KernelManager
from nbclient import NotebookClient

from grader.course.config import load_course
from grader.notebooks.cells import Cell, CellRun, apply_runs
from tests.grader.conftest import read_exercises, replace_in_file
from tests.grader.releases import (
    CHAPTER,
    CORRECT_SOURCE,
    add_step_hints,
    create_bare_environment,
    run_check_py,
)

WRONG_VARIANCE = (
    "def variance(x):\n    if not len(x):\n        raise ValueError\n    return np.var(x, ddof=1)"
)
RIGHT_VARIANCE = WRONG_VARIANCE.replace(", ddof=1", "")


class Editor:
    """Runs and saves the cells of a notebook, as an editor that sends no cell IDs."""

    def __init__(self, path, python):
        self.path, self.notebook = path, nbformat.read(path, as_version=4)
        nbformat.validate(self.notebook)
        manager = KernelManager(client_class="jupyter_client.asynchronous.AsyncKernelClient")
        argv = [str(python), "-m", "ipykernel_launcher", "-f", "{connection_file}"]
        manager._kernel_spec = KernelSpec(argv=argv, language="python")
        resources = {"metadata": {"path": str(path.parent)}}
        self.client = NotebookClient(self.notebook, km=manager, resources=resources, timeout=300)

    def run_cell(self, prefix, source=None):
        """Run the code cell that starts with `prefix`. Return its HTML, or else its text."""
        cells = self.notebook.cells
        index = next(i for i, cell in enumerate(cells) if cell.source.startswith(prefix))
        cells[index].source = source or cells[index].source
        self.client.execute_cell(cells[index], index)
        bundles = [output.get("data", output) for output in cells[index].outputs]
        return "".join(b.get("text/html") or b.get("text/plain") or b["text"] for b in bundles)

    def run_new_cell(self, source):
        self.notebook.cells.append(nbformat.v4.new_code_cell("# new"))
        return self.run_cell("# new", source)

    def save(self):
        nbformat.write(self.notebook, self.path)


def test_starter_notebook_gives_the_marks_of_its_zip(run_grader, course, tmp_path, monkeypatch):
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path / "ipython"))
    add_step_hints(course)
    copy = tmp_path / "my course"
    run_grader("handout", copy, "--only=01", cwd=course)
    run_check_py(copy, "notebook", "1")
    path = copy / "exercises/ch01_basics.ipynb"
    assert "X.sum" not in path.read_text("utf-8")
    editor = Editor(path, create_bare_environment(tmp_path / "environment"))
    with editor.client.setup_kernel(cleanup_kc=True):
        assert "Ready" in editor.run_cell("%run")
        editor.run_cell("import numpy")
        assert 'class="status todo"' in editor.run_cell("%check variance")
        assert "Average each" in editor.run_new_cell("%hint mean")

        editor.run_cell("def variance", WRONG_VARIANCE)
        output = editor.run_cell("%check variance")
        assert "This is divided by N-1." in output and "not saved yet" in output
        assert "<mark><code>    return np.var(x, ddof=1)" in output and "[cell 8]:4" in output
        editor.run_cell("def mean", "def mean(X):\n    return X[0]")
        assert "<img" in editor.run_cell("%check mean")

        # The kernel keeps `average` after its cell is deleted, but marking would not have it.
        editor.run_new_cell("def average(X):\n    return X.mean(axis=0)")
        editor.run_cell("def mean", "def mean(X):\n    return average(X)")
        assert "NameError" not in editor.run_cell("%check mean")
        editor.notebook.cells.pop()
        editor.save()
        assert "NameError" in editor.run_cell("%check mean")

        editor.run_cell("def variance", RIGHT_VARIANCE)
        output = editor.run_cell("%check variance")
        assert "divided by" not in output and "0.5 / 0.5</span><code>variance" in output
        editor.save()
        assert "not saved yet" not in editor.run_cell("%check variance")
        output = editor.run_new_cell(f"!{sys.executable} ../check.py")
        assert "1 passed, 1 to fix" in output and "paste this into Jupyter" in output
        editor.notebook.cells.pop()
        run_check_py(copy, "pack", "01", "--student=7", cwd=tmp_path)

        (copy / CHAPTER).write_text(CORRECT_SOURCE)
        own, _, marked = editor.run_cell("%check mean").partition("Marking would use another")
        assert "NameError" in own and "NameError" not in marked

        replace_in_file(course / "reference/ch01_basics.py", "Return the mean", "Find the mean")
        run_grader("handout", tmp_path / "next", "--only=01", cwd=course)
        saved = path.read_bytes()
        run_check_py(copy, "update", tmp_path / "next")
        assert "already exists" in run_check_py(copy, "notebook", "01").stdout
        assert path.read_bytes() == saved
        assert [p.read_bytes() for p in copy.glob(".backups/2*/exercises/*.ipynb")] == [saved]
        assert "Find the mean" in editor.run_cell("%check mean")

    run_grader("grade", tmp_path / "7_01.zip", "--only=01", "--out", tmp_path / "out", cwd=course)
    exercises = read_exercises(tmp_path / "out")
    assert (exercises["variance"]["score"], exercises["mean"]["score"]) == (2, 0)
    assert "skipped" not in (tmp_path / "out/feedback.html").read_text("utf-8")


def test_untouched_starter_of_classes_and_variables_is_todo(run_grader, tmp_path):
    course = shutil.copytree(Path(__file__).parent / "object_course", tmp_path / "course")
    chapter = load_course(course).chapters[0].id
    run_grader("notebook", chapter, cwd=course)
    (course / f"exercises/{chapter}.py").unlink(missing_ok=True)
    text = (course / f"exercises/{chapter}.ipynb").read_text("utf-8")
    assert (
        "0.03125" not in text
        and "The largest step size" in json.loads(text)["cells"][3]["source"][-1]
    )
    run_grader("check", chapter, cwd=course)
    assert {e["status"] for e in read_exercises(course / "build/check").values()} == {"todo"}


SAVED = {"a": "import numpy as np", "b": "def f(): pass\nx = 1", "c": "def g(): pass"}


@pytest.mark.parametrize(
    "runs, expected",
    [
        ([("def h(): pass", "b")], [SAVED["a"], "def h(): pass", SAVED["c"]]),
        ([("1", "z", ["b"])], [SAVED["a"], SAVED["c"]]),
        (
            [("def f(): 1", "z"), ("def f(): 2", "z")],
            [*list(SAVED.values())[:2], "def f(): 2", SAVED["c"]],
        ),
        ([("def g(): 1",), ("def f(:",)], [SAVED["a"], "def f(:", "def g(): 1"]),
        ([("def g(): 1", "vscode-notebook-cell:/a#W1")], [SAVED["a"], SAVED["b"], "def g(): 1"]),
        ([("x = 2",), ("x = 3",)], [SAVED["a"], SAVED["b"], "x = 3", SAVED["c"]]),
        ([("print(f())",), ("%check f",), (SAVED["a"],)], list(SAVED.values())),
    ],
    ids=["edited", "deleted", "new", "out of order", "VS Code", "variable", "no change"],
)
def test_runs_are_applied_to_the_saved_cells(runs, expected):
    saved = [Cell("code", source, cell_id, {}) for cell_id, source in SAVED.items()]
    cells = apply_runs(saved, [CellRun(*run) for run in runs], {"f", "g"})
    assert [cell.source for cell in cells] == expected


def test_one_note_names_every_exercise_of_an_assignment_notebook(run_grader, course):
    run_grader("stubs", cwd=course)
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(CORRECT_SOURCE)])
    nbformat.write(notebook, course / "exercises/hw1.ipynb")
    output = run_grader("check", "01", cwd=course).stdout
    for text in (output, (course / "build/check/feedback.html").read_text("utf-8")):
        assert text.count("Graded ") == 1 and "hw1.ipynb for mean, variance: no other" in text
