"""warpwatch from Python: maps and reductions."""

# count: all
import warpwatch as ww

# count: none
from runner import Calls, Floats

wait_for_device = ww.synchronize


# count: lyapunov
def run_lyapunov(calls: Calls, r: Floats, start: Floats, steps: int) -> Floats:
    orbit = """
        float x = start, sum = 0;
        for (int step = 0; step < steps; step++) {
            x = r * x * (1 - x);
            sum += logf(fabsf(r - 2 * r * x));
        }
        return sum / steps;
    """
    r, start = ww.asarray(r), ww.asarray(start)
    for _ in calls:
        exponent = ww.map(orbit, r=r, start=start, steps=steps, fast_math=True)
    return exponent.numpy()


# count: add
def run_add(calls: Calls, a: Floats, b: Floats) -> Floats:
    a, b = ww.asarray(a), ww.asarray(b)
    for _ in calls:
        c = ww.map("a + b", a=a, b=b)
    return c.numpy()


# count: sum
def run_sum(calls: Calls, values: Floats) -> float:
    for _ in calls:
        total = ww.reduce("x", x=values)
    return total
