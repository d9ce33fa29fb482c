"""Prints a Markdown table of the figures, and exits 1 if one misses its goal."""

import argparse
import sys
import tempfile
from contextlib import chdir
from pathlib import Path

from benchmark.commands import client, diff, generators, scale, traffic
from benchmark.programs import calls, in_place, models
from benchmark.rows import verdicts

PARTS = {
    part.__name__: part
    for part in (generators, diff, models, in_place, client, calls, traffic, scale)
}

parser = argparse.ArgumentParser(prog="scripts/bench", description=__doc__)
parser.add_argument("--only", choices=PARTS, action="append")
parser.add_argument("--rounds", type=int, default=5)
parser.add_argument("--chart", type=lambda path: Path(path).resolve(), help="an SVG file to write")
arguments = parser.parse_args()
print("| Work | specfix | Compared with | Result | Goal |\n|---|---|---|---|---|")
with tempfile.TemporaryDirectory() as folder, chdir(folder):
    for name in arguments.only or PARTS:
        PARTS[name](arguments)
sys.exit(0 if all(verdicts) else 1)
