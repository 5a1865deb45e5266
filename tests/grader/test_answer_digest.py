"""Equal wrong answers share a digest, however long they are."""

import json
from pathlib import Path

from tests.grader import corpus

COURSE = Path(__file__).parent / "object_course"  # its convert() has no return annotation
ANSWERS = {
    "text": "'x' * 5000 + 'a'",
    "same_text": "'x' * 4999 + 'xa'",
    "other_text": "'x' * 5000 + 'b'",
    "surrogate": "'x' * 5000 + chr(0xD800)",
    "bytes": "b'x' * 5000 + b'a'",
}


def test_long_strings_share_a_digest_only_if_equal(run_grader, tmp_path):
    for student, answer in ANSWERS.items():
        source = f"def convert(*args):\n    return {answer}\n"
        corpus.write_files(tmp_path / "class" / student, {"objects.py": source})
    options = "--only=convert", "--scores-only", "--jobs=1", "--out", tmp_path / "out"
    run_grader("batch", tmp_path / "class", *options, cwd=COURSE)
    digests = {}
    for student in ANSWERS:
        result = json.loads((tmp_path / "out/staff" / student / "result.json").read_bytes())
        digests[student] = result["chapters"][0]["exercises"][0]["answer_digest"]
    assert digests["text"] == digests["same_text"]
    assert len(set(digests.values()) - {None}) == len(ANSWERS) - 1
