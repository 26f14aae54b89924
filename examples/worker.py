#!/usr/bin/env python3
"""A warm worker in Python: it answers each number with the count of the primes up to it.

    falcon-submit --worker -k --array 1000-1000000:1000 -- python3 examples/worker.py

What comes before the loop, such as imports and tables, is paid for once in each slot.
"""

import itertools
import sys

LIMIT = 1_000_000

is_prime = bytearray([0, 0]) + bytearray([1]) * (LIMIT - 1)
for factor in range(2, 1001):
    multiples = range(factor * factor, LIMIT + 1, factor)
    is_prime[multiples.start :: factor] = bytes(len(multiples))
counts = list(itertools.accumulate(is_prime))

for line in sys.stdin:
    # An exception ends the worker. That fails this task, and the next gets a new worker.
    print(counts[int(line)], flush=True)
