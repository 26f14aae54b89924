"""Finds the number below a limit whose Collatz sequence is longest, with a task for each number.

    make python
    PYTHONPATH=build/python python3 examples/collatz.py 100000

It runs on this host's cores, or on the cluster if a switch is known. See falcon-python(7).
"""

import sys

import falcon_tasks


def steps(number):
    count = 0
    while number != 1:
        number = 3 * number + 1 if number % 2 else number // 2
        count += 1
    return count


numbers = range(1, int(sys.argv[1]) if len(sys.argv) > 1 else 100_000)
with falcon_tasks.Executor() as pool:
    most, start = max(zip(pool.map(steps, numbers), numbers))
print(f"{start} takes {most} steps")
