#!/usr/bin/env python3
"""Runs the scripts of tests/js_tiers/generate.js on weft and on node, and names the seeds on which they differ."""
import argparse
import itertools
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
GENERATOR = ROOT / "tests/js_tiers/generate.js"
SHELL = ROOT / "bench/js-programs/lib/node-shell.js"

# The scripts of one process share its library, which the first of them changes. So batches are short.
BATCH = 20

# Batches take turns with these options, and with as many calls as each needs to reach optimized code.
MODES = [(["--threads", "1"], 900), (["--stress"], 40), (["--threads", "2"], 1500), (["--stress", "--verify"], 40),
         (["--threads", "1"], 900), (["--tier", "optimized"], 20), (["--tier", "quick"], 40)]


def digests(command: list[str | Path], seeds: range, calls: int) -> list[str]:
    arguments = map(str, [seeds[0], seeds[-1], calls])
    return subprocess.run([*command, GENERATOR, *arguments], stdout=subprocess.PIPE, text=True).stdout.splitlines()


def differences(weft: Path, node: Path, seeds: range) -> int:
    options, calls = MODES[seeds[0] // BATCH % len(MODES)]
    answers = itertools.zip_longest(seeds, digests([weft, "run", *options], seeds, calls), digests([node, SHELL], seeds, calls))
    wrong = [seed for seed, ours, theirs in answers if ours is None or ours != theirs]
    if wrong:
        print(f"{wrong} differ: weft run {' '.join(options)} {GENERATOR} {seeds[0]} {seeds[-1]} {calls}", flush=True)
    return len(wrong)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, nargs=2, default=[1, 500], metavar=("FIRST", "LAST"))
    parser.add_argument("--weft", type=Path, default=ROOT / "build/weft")
    parser.add_argument("--node", type=Path, default=ROOT / ".tools/bin/node")
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    options = parser.parse_args()
    seeds = range(options.seeds[0], options.seeds[1] + 1)
    with ThreadPoolExecutor(options.jobs) as pool:
        wrong = sum(pool.map(lambda start: differences(options.weft, options.node, seeds[start:start + BATCH]),
                             range(0, len(seeds), BATCH)))
    print(f"{len(seeds) - wrong} agree, {wrong} differ")
    return 1 if wrong else 0


if __name__ == "__main__":
    sys.exit(main())
