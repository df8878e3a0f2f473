"""How wide an interval must be, when many things were looked at."""

import math
from statistics import NormalDist

FALSE_ALARMS = 0.05
"""The chance that any of the intervals misses. Half of that is on the side that accuses."""
FEWEST_SAMPLES = 5


def margin(error: float, samples: int, looked_at: int) -> float:
    """Half the width of an interval, from a standard error. Too few samples make it endless."""
    if samples < FEWEST_SAMPLES:
        return math.inf
    z = NormalDist().inv_cdf(1 - FALSE_ALARMS / 2 / looked_at)
    # A close approximation to Student's t, which the standard library lacks.
    freedom = samples - 1
    return error * math.sqrt(freedom * math.expm1(z**2 * (freedom - 1.5) / (freedom - 1) ** 2))
