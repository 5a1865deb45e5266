"""Find a course's directory. The command line does so before it imports anything heavy."""

from importlib.util import find_spec
from pathlib import Path


def find_installed_course() -> Path | None:
    """Return the course bundled in the wheel, or else the checkout containing this package."""
    spec = find_spec("grader_course")
    locations = spec.submodule_search_locations if spec else None
    directories = [*map(Path, locations or ()), Path(__file__).parents[2]]
    return next((d for d in directories if (d / "course.toml").is_file()), None)


def find_nearest_course(start: Path) -> Path | None:
    return next((d for d in (start, *start.parents) if (d / "course.toml").is_file()), None)
