"""Add %check and %hint to a kernel. A starter notebook's first cell runs this file with %run."""


def _start_grader() -> None:
    # %run copies this module's globals into the notebook, so every name is local.
    import sys
    from pathlib import Path

    if sys.version_info < (3, 11):  # noqa: UP036
        raise RuntimeError("The course needs a kernel with Python 3.11 or later.")
    package_parent = str(Path(__file__).resolve().parents[2])
    sys.path.insert(0, package_parent)
    try:
        from grader.notebooks.kernel import start_session
    finally:
        sys.path.remove(package_parent)
    start_session(" ".join(sys.argv[1:]))


if __name__ == "__main__":
    _start_grader()
