"""`grader verify` passes on the bundled course."""

import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
CHAPTERS = sorted(path.stem for path in ROOT.glob("reference/*.py"))


@pytest.mark.parametrize("chapters", [CHAPTERS[start::3] for start in range(3)], ids="+".join)
def test_verify(chapters):
    command = [sys.executable, "-m", "grader", "verify", *(f"--only={c}" for c in chapters)]
    process = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    assert process.returncode == 0, process.stdout + process.stderr
    # Students see only the public cases, so those must catch each known mistake and name it.
    assert "known mistakes fail a public case (100.0%)" in process.stdout
    assert "the public cases:" not in process.stdout, process.stdout
