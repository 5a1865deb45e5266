"""The feedback in Markdown, for a comment or a job summary."""

from collections import Counter
from collections.abc import Iterator

import msgspec

from grader.ci.text import format_code_block, sanitize_excerpt
from grader.i18n import tr
from grader.reports.scores import ChapterScore, ExerciseScore, Name, Points, Scores
from grader.reports.summary import (
    describe_status_counts,
    format_points,
    format_score,
    get_status_label,
)

_MAX_ROWS = 30
_MAX_CASES = 3


class Snapshot(msgspec.Struct):
    """The scores of one commit, stored for comparison with the next."""

    commit: Name
    score: Points
    earned: dict[Name, Points]  # non-zero scores by exercise


def render_feedback(
    scores: Scores, limit: int, commit: str, page_url: str = "", previous: Snapshot | None = None
) -> str:
    """Render at most `limit` characters. Only validated names appear outside a code fence."""
    statuses = Counter(exercise.status for exercise in scores.exercises)
    failing = [e for e in scores.exercises if e.status not in ("passed", "todo")]
    has_hidden_cases = any(case.hidden for exercise in scores.exercises for case in exercise.cases)
    score = _format_score(scores)
    title = tr("Score {score} on the public cases", score=score)
    if has_hidden_cases:
        title = tr("Score {score} with the hidden cases", score=score)
    counts = describe_status_counts(statuses)
    line = (
        tr("{counts} at `{commit}`.", counts=counts, commit=commit[:7])
        if commit
        else tr("{counts}.", counts=counts)
    )
    if page_url:
        line += tr(" [Plots and details]({page_url})", page_url=page_url)
    blocks = [f"## {title}", line]
    if not has_hidden_cases:
        blocks.append(tr("This is feedback, not a mark: hidden cases, on other data, count too."))
    if statuses["grader_error"]:
        blocks.append(
            tr("**Some cases are broken, so this score is too low.** Please tell the staff.")
        )
    if previous:
        blocks.append("\n".join(_render_changes(scores, previous)))
    if len(scores.chapters) > 1:
        blocks.append("\n".join(_render_chapter_table(scores)))
    text = "\n\n".join(blocks)
    for index, exercise in enumerate(failing):
        block = _render_failure(exercise)
        if len(text) + len(block) > limit - 100:
            return (
                "\n\n".join(
                    [text, tr("{count} more to fix do not fit here.", count=len(failing) - index)]
                )
                + "\n"
            )
        text += f"\n\n{block}"
    return text + "\n"


def _format_score(part: Scores | ChapterScore | ExerciseScore) -> str:
    return format_score(part.score, part.max_score)


def render_problem(title: str, cause: object) -> str:
    return f"## {title}\n\n{format_code_block(str(cause))}\n"


def _render_changes(scores: Scores, previous: Snapshot) -> Iterator[str]:
    changed = [e for e in scores.exercises if e.score != previous.earned.get(e.id, 0)]
    total = tr("no score changed")
    if changed:
        total = f"{format_points(previous.score)} → {format_points(scores.score)}"
    yield tr("**Since `{commit}`:** {total}.", commit=previous.commit[:7], total=total)
    changed.sort(key=lambda e: e.score > previous.earned.get(e.id, 0))  # losses first
    for exercise in changed[:_MAX_ROWS]:
        old = previous.earned.get(exercise.id, 0)
        trend = tr("**worse**") if exercise.score < old else get_status_label(exercise.status)
        yield f"- `{exercise.id}`: {format_points(old)} → {format_points(exercise.score)}, {trend}"
    if len(changed) > _MAX_ROWS:
        yield tr("- and {count} more", count=len(changed) - _MAX_ROWS)


def _render_chapter_table(scores: Scores) -> Iterator[str]:
    attempted = [c for c in scores.chapters if any(e.status != "todo" for e in c.exercises)]
    if attempted:
        yield tr("| Chapter | Score | Passed |")
        yield "|---|--:|--:|"
    for chapter in attempted[:_MAX_ROWS]:
        passed = sum(exercise.status == "passed" for exercise in chapter.exercises)
        counts = tr("{passed} of {total}", passed=passed, total=len(chapter.exercises))
        yield f"| `{chapter.id}` | {_format_score(chapter)} | {counts} |"


def _render_failure(exercise: ExerciseScore) -> str:
    lines = []
    if exercise.diagnosis:
        lines.append(tr("Hint: {hint}", hint=sanitize_excerpt(exercise.diagnosis, 600)))
    if locations := [f"{sanitize_excerpt(s.file, 200)}:{s.line}" for s in exercise.suspect_lines]:
        lines.append(tr("Where to look: {locations}", locations=", ".join(locations)))
    failed = [case for case in exercise.cases if case.status != "passed"]
    messages = []
    for case in failed:
        title = tr("Hidden case: {title}", title=case.title) if case.hidden else case.title
        messages.append(f"{title}\n  {sanitize_excerpt(case.message or '', 400)}")
    lines += list(dict.fromkeys(messages))[:_MAX_CASES]
    optional = tr(" (optional)") if exercise.optional else ""
    heading = f"### `{exercise.id}`{optional}: {get_status_label(exercise.status)}"
    counts = tr(
        "{score}. {failed} of {total} cases fail.",
        score=_format_score(exercise),
        failed=len(failed),
        total=len(exercise.cases),
    )
    return "\n\n".join([heading, counts, format_code_block("\n".join(lines), 2500)])
