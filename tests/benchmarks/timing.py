"""One way of timing, and one way of printing a table."""

from time import perf_counter, sleep

import numpy as np


def _turn(call, budget):
    """Return the median time of 1 to 41 calls, as many as fit the budget."""
    sleep(0.15)  # let the threads of whatever ran before stop spinning
    times = []
    while sum(times) < budget and len(times) < 41:
        started = perf_counter()
        call()
        times.append(perf_counter() - started)
    return np.median(times)


def seconds(*calls, budget=0.3):
    """Return each call's median over three turns, taken in rotation.

    A machine's speed drifts, and rotating lets the drift fall on all the calls alike.
    """
    return np.median(
        [[_turn(call, budget) for call in calls] for _ in range(3)], axis=0
    )


def ms(time):
    """Write a time in milliseconds, to about three figures."""
    return f"{1e3 * time:,.{2 if time < 0.01 else 1 if time < 0.1 else 0}f}"


def row(*cells):
    print("| " + " | ".join(cells) + " |", flush=True)


def header(*cells):
    print()
    row(*cells)
    row(*["---"] * len(cells))
