#!/usr/bin/python3
"""A streaming mapper that takes every quantity for a number."""

import sys

for line in sys.stdin:
    item, quantity = line.strip().split(",")
    print(item, int(quantity), sep="\t")
