"""The squared error of a cooling curve against made-up readings of a cup of tea."""

import math
import sys

MINUTES = [0, 2, 4, 6, 10, 15, 20, 30, 45, 60]
DEGREES = [88.2, 81.4, 75.9, 70.3, 61.9, 52.4, 45.8, 35.8, 28.2, 24.2]

p = {name: float(value) for name, value in (a.split("=") for a in sys.argv[1:])}
curve = (p["room"] + p["excess"] * math.exp(-p["rate"] * t) for t in MINUTES)
print(sum((model - read) ** 2 for model, read in zip(curve, DEGREES)))
