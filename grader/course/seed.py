"""The private seed of the hidden data. Anyone can compute the answers under a published seed."""

import hashlib
import os
import secrets
import tempfile
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from grader.course.config import Course
from grader.errors import InputError

SEED_VARIABLE = "GRADER_SEED"
_PUBLISHED_SUFFIX = "-public-seed"
_EPHEMERAL_JOB_VARIABLES = ("GITHUB_ACTIONS", "GITLAB_CI")
_ADVICE = (
    f"Set the environment variable {SEED_VARIABLE} to the course's private seed. To generate one: "
    'python -c "import secrets; print(secrets.token_hex(16))"'
)


def is_private_seed(seed: str | None) -> bool:
    return bool(seed and not seed.endswith(_PUBLISHED_SUFFIX))


def pin_seed(course: Course, seed: str | None) -> Course:
    """Return `course` with `seed`, which `apply_private_seed` will not replace."""
    return replace(course, seed=seed, is_seed_pinned=True)


def apply_private_seed(course: Course) -> Course:
    """Return `course` with its private seed, which is created on first use."""
    if course.is_seed_pinned:
        return course
    return pin_seed(course, find_private_seed(course) or _create_seed(get_seed_path(course)))


def find_private_seed(course: Course) -> str | None:
    """Look in the environment, then in course.toml, then in the seed file."""
    if seed := os.environ.get(SEED_VARIABLE, "").strip():
        if not is_private_seed(seed):
            raise InputError(f"{SEED_VARIABLE} holds a published seed. {_ADVICE}")
        return seed
    return course.seed if is_private_seed(course.seed) else _read_seed(get_seed_path(course))


def get_seed_path(course: Course) -> Path:
    """An installed or read-only course keeps its seed in the user's state directory."""
    directory = (course.root / ".private").resolve()
    is_installed = course.root.parent.name.endswith("-packages")
    if not is_installed and (directory.exists() or os.access(course.root, os.W_OK)):
        return directory / "seed"
    state_directory = os.environ.get("XDG_STATE_HOME") or Path.home() / ".local" / "state"
    key = hashlib.sha256(course.title.encode()).hexdigest()[:16]
    return Path(state_directory, "grader", key, "seed")


def _read_seed(path: Path) -> str | None:
    try:
        seed = path.read_text("utf-8-sig").strip()
    except (FileNotFoundError, NotADirectoryError):
        return None
    except (OSError, UnicodeError) as error:
        raise InputError(f"Cannot read the seed in {path}: {error}. {_ADVICE}") from None
    if not is_private_seed(seed):
        raise InputError(f"{path} holds no private seed. Restore it, or delete it for a new one.")
    return seed


def _create_seed(path: Path) -> str | None:
    if any(map(os.environ.get, _EPHEMERAL_JOB_VARIABLES)):
        raise InputError(
            f"The course has no private seed, and one created in a CI job would be lost. {_ADVICE}"
        )
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.with_name(".gitignore").write_text("*\n")
        with tempfile.NamedTemporaryFile("w", dir=path.parent) as file:
            file.write(f"{secrets.token_hex(16)}\n")
            file.flush()
            os.fsync(file.fileno())
            # Unlike a rename, a link fails if a concurrent command has created the seed.
            with suppress(FileExistsError):
                os.link(file.name, path)
    except OSError as error:
        raise InputError(f"Cannot store a private seed in {path}: {error}. {_ADVICE}") from None
    return _read_seed(path)
