"""Error rates and their confidence. Errors come in bursts, so the independent unit is the pulse."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.special import gammaincinv

NORMAL_95 = 1.96


@dataclass(frozen=True, eq=False)
class Tally:
    """Of `pulses` with `trials` bits or blocks each, pulse `where[i]` had `errors[i]` wrong.

    `burst` is how many errors to expect of a failure that has not been seen yet.
    """

    pulses: int
    trials: int
    where: NDArray[np.int64]
    errors: NDArray[np.int64]
    burst: int

    @property
    def total(self) -> int:
        return int(self.errors.sum())

    @property
    def rate(self) -> float:
        return self.total / (self.pulses * self.trials)

    def covariance(self, other: "Tally") -> float:
        """Of the two totals, which share their first pulses' random numbers."""
        _, mine, theirs = np.intersect1d(self.where, other.where, True, return_indices=True)
        shared = min(self.pulses, other.pulses)
        sums = [float(tally.errors[tally.where < shared].sum()) for tally in (self, other)]
        return float((self.errors[mine] * other.errors[theirs]).sum()) - sums[0] * sums[1] / shared

    def interval(self) -> tuple[float, float]:
        """The rate's 95% confidence interval.

        It is Fay and Feuer's for a weighted sum of Poisson counts: a gamma distribution of the
        measured mean and variance, with one more burst, the largest, added for the upper end.
        """
        burst = max(self.burst, int(self.errors.max(initial=0)))
        variance = self.covariance(self) + burst**2

        def quantile(mean: int, share: float) -> float:
            count = gammaincinv(mean**2 / variance, share) * variance / mean if mean else 0.0
            return min(1.0, float(count) / (self.pulses * self.trials))

        return quantile(self.total, 0.025), quantile(self.total + burst, 0.975)
