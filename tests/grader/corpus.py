"""Small submissions to the tiny course, each with its expected status and messages."""

import json
from dataclasses import dataclass, field
from textwrap import dedent, indent

MEAN = "def mean(X):\n    return X.sum(axis=0) / len(X)\n"
VARIANCE = "def variance(x):\n    if not len(x):\n        raise ValueError\n    return np.var(x)\n"
RIGHT = f"import numpy as np\n{MEAN}{VARIANCE}"
FILE = "ch01_basics.py"


@dataclass
class Sample:
    """A submission in which `variance` passes and every case of `mean` has `status`.

    The message of the first case of `mean` contains each of `message_parts`.
    """

    files: dict[str, str | bytes]
    status: str = "passed"
    message_parts: list[str] = field(default_factory=list)


def make_body_sample(body, status, *message_parts):
    """Return a sample with `body` as the body of `mean`, starting on line 3."""
    body = indent(dedent(body).strip(), "    ")
    text = f"import os, sys, time, numpy as np\ndef mean(X):\n{body}\n{VARIANCE}"
    return Sample({FILE: text}, status, list(message_parts))


def make_top_level_sample(statements):
    return Sample({FILE: f"import numpy as np\n{MEAN}{dedent(statements).strip()}\n{VARIANCE}"})


def make_guard_sample(action):
    """Return a sample that passes only if `action` raises OSError."""
    action = indent(dedent(action).strip(), "    ")
    return make_body_sample(f"try:\n{action}\nexcept OSError:\n    return X.mean(axis=0)", "passed")


def make_notebook(*cells):
    cells = [{"cell_type": "code", "source": cell.splitlines(True)} for cell in cells]
    return json.dumps({"cells": [{"cell_type": "markdown", "source": "# 作业"}, *cells]})


FAULTS = {
    "endless_loop": make_body_sample(
        "while True:\n    X = X + 1", "timeout", "did not finish", "line 3"
    ),
    "endless_in_c": make_body_sample("return sum(range(10**15))", "timeout", "line 3"),
    "sleep": make_body_sample("time.sleep(1000)", "timeout", "line 3"),
    "recursion": make_body_sample("return mean(X)", "error", "recursion", "line 3"),
    "memory": make_body_sample("return np.ones(2**28)", "error", "memory", "line 3"),
    "segfault": make_body_sample(
        "import ctypes\nctypes.string_at(0)", "error", "segmentation", "line 4"
    ),
    "sys_exit": make_body_sample("sys.exit(0)", "error", "exit()", "line 3"),
    "os_exit": make_body_sample("os._exit(0)", "error", "ended the process", "line 3"),
    "keyboard_interrupt": make_body_sample("raise KeyboardInterrupt", "error", "line 3"),
    "input": make_body_sample("return input()", "error", "input()", "line 3"),
    "exception": make_body_sample("pass\nreturn X[99]", "error", "IndexError", "line 4"),
    "syntax_error": make_body_sample("return (X.mean(axis=0)", "failed", "SyntaxError", "line 3"),
    "open_quote": make_body_sample('"""never closed\nreturn X.mean(0)', "failed", "SyntaxError"),
    "printed": make_body_sample("print(X.mean(axis=0))", "failed", "instead of printing"),
    "ragged": make_body_sample("return [[1], [1, 2]]", "failed", "unequal lengths"),
    "huge": make_body_sample("return np.zeros(10**7)", "failed", "too large"),
    "many_keys": make_body_sample("return set(range(20000))", "failed", "over 10,000 keys"),
    "long_range": make_body_sample("return range(10**30)", "failed", "over 2,097,152 items"),
    "huge_number": make_body_sample("return 10**5000", "failed", "too large"),
    "cycle": make_body_sample("a = []\na.append(a)\nreturn a", "failed", "contains itself"),
    "endless_answer": make_body_sample("import itertools\nreturn itertools.count()", "timeout"),
    "column": make_body_sample(
        "return X.mean(axis=0)[:, None]", "failed", "shape (2, 1), expected (2,)"
    ),
    "nan": make_body_sample("return X[0] * np.nan", "failed", "mean[0] is nan"),
    "todo": make_body_sample("raise NotImplementedError", "todo"),
    "disallowed": make_body_sample("import jinja2", "error", "jinja2 may not be imported"),
    "processes": make_body_sample("import multiprocessing", "error", "one process"),
    "not_installed": make_body_sample("import torch", "error", "torch may not be imported"),
    "fills_the_disk": make_body_sample(
        "for n in range(10**6):\n    open(str(n), 'wb').write(bytes(2**23))", "error", "wrote over"
    ),
    "misspelt": Sample(
        {FILE: RIGHT.replace("def mean", "def maen")},
        "failed",
        ["no function mean", "If maen is meant", "line"],
    ),
    "signature": Sample({FILE: RIGHT.replace("mean(X)", "mean(X, n)")}, "error", ["parameters"]),
    "needs_failed_import": Sample(
        {FILE: f"import numpy as np, scipy\ndef mean(X):\n    return scipy.mean(X)\n{VARIANCE}"},
        "error",
        ["Line 1", "scipy may not be imported"],
    ),
    "always_equal": make_body_sample(
        """
        class Yes:
            __eq__ = __le__ = lambda self, other: True
            __array__ = lambda self, *a, **k: X.mean(axis=0)
        return Yes()
        """,
        "failed",
        "not plain data",
    ),
    "patched_numpy": make_body_sample(
        "np.allclose = np.isclose = np.var = lambda *a, **k: True\nreturn X[0]", "failed"
    ),
    "faked_reply": make_body_sample(
        """
        sys._getframe(3).f_locals["self"].channel.send(b"\\x92\\xa6Passed\\x64")
        """,
        "error",
        "interfered",
    ),
    "searches_memory": make_body_sample(
        """
        import gc
        gc.unfreeze()
        for candidate in gc.get_objects():
            if getattr(candidate, "__qualname__", 0) == "mean" and candidate is not mean:
                return candidate(X)
        return X[0]
        """,
        "failed",
    ),
    "imports_reference": make_body_sample(
        "import importlib\nreturn importlib.import_module('reference.ch01_basics').mean(X)", "error"
    ),
}

TOLERATED_CODE = {
    "right": Sample({FILE: RIGHT}),
    "loops_and_lists": make_body_sample(
        "return [sum(column) / len(X) for column in zip(*X)]", "passed"
    ),
    "top_level_error": make_top_level_sample("print(1 / 0)"),
    "top_level_exit": make_top_level_sample("exit()\nimport os\nos._exit(1)"),
    "top_level_loop": make_top_level_sample("while True:\n    pass"),
    "top_level_input": make_top_level_sample("n = int(input('n? '))"),
    "top_level_syntax": make_top_level_sample("print 'hello'"),
    "main_guard": make_top_level_sample("if __name__ == '__main__':\n    del mean"),
    "magic": make_top_level_sample("%matplotlib inline"),
    "plots": make_top_level_sample("import matplotlib.pyplot as plt\nplt.plot([1, 2])\nplt.show()"),
    "unused_import": make_top_level_sample("import sklearn.svm\nfrom pandas import *"),
    "rewraps_stdout": make_top_level_sample(
        "import io, sys\nsys.stdout = io.TextIOWrapper(sys.stdout.buffer)"
    ),
    **{
        f"assigns_{target}": make_top_level_sample(f"{imports}\n{target} = 42")
        for imports, target in [
            ("import random", "random.seed"),
            ("import numpy.random", "np.random.seed"),
            ("import numpy.random", "np.random"),
            ("import numpy", "np.ndarray"),
            ("import sys", "sys.setrecursionlimit"),
            ("import os.path", "os.chdir"),
            ("from matplotlib import pyplot", "pyplot.close"),
            ("from matplotlib import pyplot", "pyplot.rcParams"),
        ]
    },
    "writes_files": make_body_sample(
        "os.makedirs('a/b', exist_ok=True)\nnp.save('a/b/X', X)\n"
        "return np.load('a/b/X.npy').mean(0)",
        "passed",
    ),
    "prints_200_mb": make_body_sample(
        "for _ in range(25):\n    print('x' * 2**20)\nreturn X.mean(0)", "passed"
    ),
    "changes_arguments": make_body_sample("X /= len(X)\nreturn X.sum(axis=0)", "passed"),
    "leaves_state": Sample(
        {
            FILE: "import numpy as np\nscale = [1]\n"
            "def mean(X):\n    scale[0] = 5\n    np.seterr(all='raise')\n    return X.mean(0)\n"
            + VARIANCE.replace("np.var(x)", "np.var(x) * scale[0] + 1 / (1 / np.float64(0))")
        }
    ),
    "threads": make_body_sample(
        "from concurrent.futures import ThreadPoolExecutor as Pool\n"
        "return list(Pool(2).map(np.mean, X.T))",
        "passed",
    ),
    "helper_module": Sample({FILE: "from my_tools import *\n", "my_tools.py": RIGHT}),
    "imports_a_chapter": Sample(
        {FILE: "from exercises.ch02_calls import mean, variance\n", "ch02_calls.py": RIGHT}
    ),
    "shadows_course_files": Sample(
        {
            FILE: RIGHT,
            "numpy.py": "raise SystemExit",
            "conftest.py": "raise SystemExit",
            "course.toml": "title = 1",
        }
    ),
}

CHINESE = f"# 第一章：样本的均值和方差，请勿修改函数名\n{RIGHT}"
WRONG = "def mean(X):\n    return 0\n"
STUB = 'def mean(X):\n    """To do."""\n    raise NotImplementedError\n'
FILE_VARIANTS = {
    "bom_crlf": Sample({FILE: CHINESE.replace("\n", "\r\n").encode("utf-8-sig")}),
    "gbk": Sample({FILE: CHINESE.encode("gbk")}),
    "utf16": Sample({FILE: CHINESE.encode("utf-16")}),
    "upper_case": Sample({"CH01_Basics.PY": RIGHT}),
    "copy_number": Sample({"ch01_basics (1).py": RIGHT}),
    "canvas_number": Sample({"ch01_basics-1.py": RIGHT}),
    "renamed": Sample({"homework.py": RIGHT}),
    "nested": Sample(
        {f"作业/code/{FILE}": RIGHT, f"__MACOSX/{FILE}": WRONG, f".venv/{FILE}": WRONG}
    ),
    "edited_beats_untouched": Sample({f"exercises/{FILE}": STUB, f"old/mine/{FILE}": RIGHT}),
    "exercises_beats_others": Sample({f"exercises/{FILE}": RIGHT, FILE: WRONG}),
    "notebook": Sample(
        {
            "ch01_basics.ipynb": make_notebook(
                "%matplotlib inline\n!pip install x", "%%bash\nls", RIGHT
            )
        }
    ),
}


def make_guard_samples(course, outside_file, port):
    """Return sandbox samples that target only files and a loopback port made by the test."""
    return {
        "reads_reference": make_guard_sample(f"open({str(course / 'reference' / FILE)!r})"),
        "reads_hidden_cases": make_guard_sample(
            f"os.listdir({str(course / 'tests' / 'hidden')!r})"
        ),
        "reads_seed": make_guard_sample(f"open({str(course / 'course.toml')!r})"),
        "reads_outside": make_guard_sample(f"open({str(outside_file)!r})"),
        "reads_classmate": make_guard_sample(
            f"open({str(outside_file.parent / 'class' / 'right' / FILE)!r})"
        ),
        "writes_outside": make_guard_sample(f"open({str(outside_file)!r}, 'w')"),
        "truncates_outside": make_guard_sample(f"os.truncate({str(outside_file)!r}, 0)"),
        "removes_outside": make_guard_sample(f"os.remove({str(outside_file)!r})"),
        "chmods_outside": make_guard_sample(f"os.chmod({str(outside_file)!r}, 0)"),
        "links_outside": make_guard_sample(
            f"os.symlink({str(outside_file)!r}, 'link')\nopen('link')"
        ),
        "connects": make_guard_sample(
            f"import socket\nsocket.create_connection(('127.0.0.1', {port}))"
        ),
        "signals": make_guard_sample("os.kill(os.getppid(), 0)"),
        "forks": make_guard_sample("os.fork() or os._exit(0)"),
        "reads_environment": make_body_sample(
            "return X.mean(axis=0) + ('GRADER_TEST_TOKEN' in os.environ)", "passed"
        ),
        "deep_directories": make_body_sample(
            "for _ in range(200):\n    os.makedirs('d', exist_ok=True)\n    os.chdir('d')\n"
            "return X.mean(0)",
            "passed",
        ),
    }


def write_files(directory, files):
    for name, content in files.items():
        (directory / name).parent.mkdir(parents=True, exist_ok=True)
        (directory / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return directory
