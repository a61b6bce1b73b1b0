"""Runs each program of a JSON list from standard input, and prints the list of their `result`s."""

import json
import sys
from collections import Counter
from math import floor, prod
from statistics import mean


def result_of(source):
    names = {"Counter": Counter, "floor": floor, "prod": prod, "mean": mean}
    try:
        exec(source, names)
    except (ArithmeticError, LookupError, TypeError, ValueError):
        return "error"
    return repr(names["result"])


print(json.dumps([result_of(source) for source in json.load(sys.stdin)]))
