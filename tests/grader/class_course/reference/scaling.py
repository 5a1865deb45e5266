"""A class, its subclass and an answer variable."""

from dataclasses import dataclass

from grader import exercise


@dataclass
class Interval:
    """A closed interval."""

    low: float
    high: float

    def get_width(self):
        return abs(self.high - self.low) * 1.0


@exercise(points=2)
class Scaler:
    """Maps the range of the fitted values to [0, 1]."""

    def fit(self, values):
        """Store the range of `values`, and return the scaler."""
        self._interval = Interval(min(values), max(values))
        return self

    def transform(self, value: float) -> float:
        """Return the scaled `value`.

        >>> Scaler().fit([0, 4]).transform(1)
        0.25
        """
        return (value - self._interval.low) / self._interval.get_width()


@exercise(points=1)
class PercentScaler(Scaler):
    """Maps the range to [0, 100]."""

    def transform(self, value: float) -> float:
        """Return the scaled `value`, in percent."""
        return 100 * super().transform(value)


STEP_COUNT: int = exercise(points=1)(86413)
"""The number of steps until convergence."""
