from grader import mistake
from reference import scaling as reference

mistake("Scaler", "The minimum is not subtracted.", change={"value - self._interval.low": "value"})
mistake(
    "PercentScaler", "The range starts at the first value.", change={"min(values)": "values[0]"}
)
mistake("STEP_COUNT", "That is the number of epochs.", value=2)
mistake("STEP_COUNT", "That is the learning rate.", change={"86413": "0"})


@mistake("Scaler", "This divides by the maximum.")
class DividesByMaximum(reference.Scaler):
    def transform(self, value):
        return (value - self._interval.low) / self._interval.high
