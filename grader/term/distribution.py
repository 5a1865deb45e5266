"""Grade bands, and the page with the distribution of the term totals."""

from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path
from statistics import fmean, median

from grader.errors import InputError
from grader.reports.html import get_environment
from grader.term.totals import Total

_BIN_WIDTH = 5  # percent
_BORDERLINE_WIDTH = 1  # percent below a band's minimum


def sort_bands(bands: Mapping[str, float], path: Path | None) -> dict[str, float]:
    """Return the minimum percentage of each grade, highest first."""
    if len(set(bands.values())) < len(bands):
        raise InputError(f"{path}: two grades in [bands] have the same minimum.")
    if bands and min(bands.values()) > 0:
        raise InputError(
            f"{path}: [bands] has no grade for a total below {min(bands.values()):g}. "
            "Add one with the minimum 0, such as F = 0."
        )
    return dict(sorted(bands.items(), key=lambda band: -band[1]))


def render_distribution(title: str, totals: Sequence[Total], bands: dict[str, float]) -> str:
    final = [(total.percent or 0.0, total) for total in totals if total.is_final]
    percents, bin_count = [percent for percent, _ in final], 100 // _BIN_WIDTH
    bins = Counter(min(int(percent // _BIN_WIDTH), bin_count - 1) for percent in percents)
    borderline = [
        (total, grade)
        for grade, minimum in bands.items()
        for percent, total in sorted(final, key=lambda item: -item[0])
        if minimum - _BORDERLINE_WIDTH <= percent < minimum
    ]
    template = get_environment(Path(__file__).parent / "templates").get_template("total.html")
    return template.render(
        title=title,
        totals=totals,
        final_count=len(final),
        averages=(median(percents), fmean(percents)) if percents else None,
        histogram={index * _BIN_WIDTH: bins[index] for index in range(bin_count)},
        bands=bands,
        grade_counts=Counter(total.find_grade(bands) for total in totals),
        borderline=borderline,
    )
