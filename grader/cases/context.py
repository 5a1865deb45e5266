"""The running case, for the functions that a case calls without identifying itself."""

import hashlib
from dataclasses import dataclass, field
from functools import cache
from typing import TYPE_CHECKING, Any

import numpy as np

if TYPE_CHECKING:
    from grader.cases.executor import Executor


@dataclass
class CaseContext:
    case_id: str
    seed: str | None
    executor: "Executor"  # handles the calls to `exercises.*`
    rng: np.random.Generator | None = None
    comparisons: list[Any] = field(default_factory=list)  # from plot.compare


active: CaseContext | None = None


def is_case_running() -> bool:
    return active is not None


def get_context() -> CaseContext:
    if active is None:
        raise RuntimeError("Exercises and case_rng() can be called only while a case runs.")
    return active


def case_rng() -> np.random.Generator:
    """Return the running case's generator: the same stream for every student, in any order."""
    case = get_context()
    if case.seed is None:
        raise RuntimeError("case_rng() is for hidden cases, and needs a seed in course.toml.")
    if case.rng is None:
        case.rng, initial_state = _create_generator(case.seed, case.case_id)
        case.rng.bit_generator.state = initial_state
    return case.rng


@cache
def _create_generator(seed: str, case_id: str) -> tuple[np.random.Generator, Any]:
    # Hashed, so that one case's data reveal neither the seed nor another case's data.
    key = hashlib.sha256(f"{seed}\0{case_id}".encode()).digest()
    rng = np.random.default_rng(int.from_bytes(key))
    return rng, rng.bit_generator.state
