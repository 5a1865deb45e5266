"""The options of a batch run."""

from pathlib import Path

import msgspec
from msgspec.structs import replace

from grader.batch.store import BatchInputs, BatchRecord
from grader.errors import InputError
from grader.pool import count_cores


class BatchOptions(msgspec.Struct, frozen=True, kw_only=True):
    """The options of `grader batch`. An omitted input file defaults to the previous run's."""

    path: Path
    output_directory: Path
    only: list[str] = []
    roster: Path | None = None
    sheet: Path | None = None
    column: str | None = None
    comment_column: str | None = None
    policy: Path | None = None
    earlier: list[Path] = []
    no_roster: bool = False  # forget the previous run's roster
    no_sheet: bool = False
    no_earlier: bool = False
    jobs: int = msgspec.field(default_factory=count_cores)
    scores_only: bool = False
    locate_faults: bool = False
    no_cache: bool = False
    unconfined: bool = False
    language: str | None = None

    def apply_previous_inputs(self, old: BatchRecord) -> "BatchOptions":
        """Return these options with each omitted input taken from `old`."""
        options, inputs = self, old.inputs or BatchInputs()
        if inputs.roster and not (self.roster or self.no_roster):
            options = replace(options, roster=_require_previous_path(inputs.roster, "roster"))
        if inputs.sheet and not (self.sheet or self.no_sheet):
            options = replace(options, sheet=_require_previous_path(inputs.sheet, "sheet"))
        if not (self.earlier or self.no_earlier):
            earlier = [_require_previous_path(path, "earlier") for path in inputs.earlier]
            options = replace(options, earlier=earlier)
        if not self.no_sheet:
            options = replace(options, column=self.column or inputs.column)
            options = replace(options, comment_column=self.comment_column or inputs.comment_column)
        return replace(options, language=self.language or inputs.language)

    def build_inputs(self) -> BatchInputs:
        return BatchInputs(
            path=str(self.path.resolve()),
            roster=str(self.roster.resolve()) if self.roster else "",
            sheet=str(self.sheet.resolve()) if self.sheet else "",
            column=self.column,
            comment_column=self.comment_column,
            earlier=[str(path.resolve()) for path in self.earlier],
            scores_only=self.scores_only,
            language=self.language,
        )


def _require_previous_path(path: str, option: str) -> Path:
    if not Path(path).exists():
        raise InputError(
            f"The previous run used --{option} {path}, which no longer exists. "
            f"Give its new path with --{option}, or give --no-{option}."
        )
    return Path(path)
