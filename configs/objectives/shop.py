"""A bakery's mean daily profit over a simulated month, different on every run."""

import random
import sys

COST = 1.0
DAYS = 30


def profit(price: float, loaves: float) -> float:
    """Fewer customers come at a higher price, and unsold loaves are thrown away."""
    demand = max(0.0, random.gauss(200 - 40 * price, 20))
    return price * min(demand, loaves) - COST * loaves


p = {name: float(value) for name, value in (a.split("=") for a in sys.argv[1:])}
print(sum(profit(p["price"], p["loaves"]) for _ in range(DAYS)) / DAYS)
