"""Puts the course into the wheel, beside `grader`: a worker may read `grader`, but not this."""

from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

COURSE = ("course.toml", "LICENSE", "locale", "reference", "tests/public", "tests/hidden")


class BundleCourse(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if version != "editable":  # which uses the checkout, where a copy would go stale
            build_data["force_include"] |= {name: f"grader_course/{name}" for name in COURSE}
