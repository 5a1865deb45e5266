"""Add the grader's comment to a field that may contain staff text and an earlier comment."""

import re

_COMMENT = re.compile(r"\[Autograder: (?:[^\[\]]|\[[^\[\]]*\])*\]")


def merge_comment(text: str, comment: str) -> str:
    """Return `text` with `comment` in place of the grader's earlier one, or else appended."""
    delimited = f"[Autograder: {comment}]"
    if not _COMMENT.fullmatch(delimited):
        delimited = f"[Autograder: {comment.replace('[', '(').replace(']', ')')}]"
    # Release 1.0.0 did not mark the end of its comment, so only an identical one is replaced.
    earlier = _COMMENT.search(text) or re.search(f"Autograder: {re.escape(comment)}", text)
    if earlier:
        return text[: earlier.start()] + delimited + text[earlier.end() :]
    return f"{text.strip()} {delimited}".strip()
