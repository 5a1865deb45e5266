"""A batch keeps the seed of its first run, so that no regrade changes the hidden data."""

from grader.batch.store import BatchRecord
from grader.course.config import Course
from grader.course.seed import apply_private_seed, pin_seed

# Version 1 stored no seed, only a digest of the course that includes it.
_VERSION_1_PUBLISHED_SEED = "prml-public-seed"
_VERSION_1_BUNDLED_DIGEST = "454aedb9762af525"


def apply_batch_seed(course: Course, record: BatchRecord | None) -> Course:
    """Return `course` with the seed of `record`, or the private seed if there is no record."""
    if record is None:
        return apply_private_seed(course)
    if record.seed:
        return pin_seed(course, record.seed)
    published = pin_seed(course, _VERSION_1_PUBLISHED_SEED)
    if record.versions.get("course") in (_VERSION_1_BUNDLED_DIGEST, published.compute_digest()):
        return published
    return pin_seed(course, course.seed) if course.seed else apply_private_seed(course)
