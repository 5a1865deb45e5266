"""Simulate a student who extracts a release under a Chinese path and writes an infinite loop.

Usage, in the course directory: python .github/first_week.py RELEASE_ZIP_DIRECTORY
"""

import json
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

[release] = Path(sys.argv[1]).glob("release-*.zip")
with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as directory:
    handout = Path(directory, "张三", "模式识别 作业")
    with zipfile.ZipFile(release) as archive:
        archive.extractall(handout)
    chapter = json.loads((handout / "manifest.json").read_bytes())[0]
    *solved, looping = (exercise["name"] for exercise in chapter["exercises"])
    code = Path("reference", f"{chapter['id']}.py").read_text(encoding="utf-8")
    code += f"\n\ndef {looping}(*args, **kwargs):\n    while True:  # 死循环\n        pass\n"
    (handout / "exercises").mkdir(exist_ok=True)
    (handout / "exercises" / f"{chapter['id']}.py").write_text(code, encoding="utf-8")

    exit_code = subprocess.run([sys.executable, "check.py"], cwd=handout, timeout=600).returncode

    assert exit_code == 1, f"check.py exited with {exit_code}"
    scores = json.loads((handout / "build" / "check" / "scores.json").read_bytes())
    statuses = {
        exercise["id"]: {case["status"] for case in exercise["cases"]}
        for exercise in scores["chapters"][0]["exercises"]
    }
    assert statuses == dict.fromkeys(solved, {"passed"}) | {looping: {"timeout"}}, statuses
    assert looping in (handout / "build" / "check" / "feedback.html").read_text(encoding="utf-8")
print(f"{len(solved)} exercises passed, and the infinite loop in {looping} was stopped.")
