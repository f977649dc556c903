"""The misfit of the batch reactions 2 A -> B -> C to concentration data.

The data are made up, from k1 = 12 L/(mol s) and k2 = 0.004 1/s, with 1% of noise.
"""

import math
import sys

INITIAL_A = 0.002  # mol/L
STEP = 0.25  # s
# Seconds, then A and B in mmol/L.
SAMPLES = [
    (10, 1.352, 0.321),
    (20, 1.011, 0.471),
    (40, 0.683, 0.590),
    (80, 0.421, 0.629),
    (160, 0.230, 0.535),
    (320, 0.124, 0.318),
    (640, 0.063, 0.102),
]


def misfit(k1: float, k2: float) -> float:
    """Advances each reaction by its exact solution, which is stable at any rate."""
    a, b, now, total = INITIAL_A, 0.0, 0.0, 0.0
    half_decay = math.exp(-k2 * STEP / 2)
    for time, measured_a, measured_b in SAMPLES:
        while now < time:
            left = a / (1 + 2 * k1 * a * STEP)
            b = (b * half_decay + (a - left) / 2) * half_decay
            a, now = left, now + STEP
        total += (1000 * a - measured_a) ** 2 + (1000 * b - measured_b) ** 2
    return total


p = {name: float(value) for name, value in (a.split("=") for a in sys.argv[1:])}
print(misfit(p["k1"], p["k2"]))
