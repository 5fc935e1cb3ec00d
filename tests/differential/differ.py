#!/usr/bin/env python3
"""Runs generated WebAssembly programs on weft, in each tier, and on node, and keeps any that differ.

A seed and the generator's version determine a program, so machines share a range by --shard."""
import argparse
import os
import random
import shutil
import signal
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import binaryen

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]

TIERS = [["--tier", "quick"], ["--tier", "optimized"], ["--tier", "auto"], ["--stress"]]
NODE_PATIENCE = 1  # seconds of processor time, after which a program counts as endless
WEFT_PATIENCE = 60
CLANG_FEATURES = ["-msimd128", "-mbulk-memory", "-msign-ext", "-mnontrapping-fptoint", "-mtail-call"]


def outcome(command: list[str | Path], patience: int) -> tuple[int, bytes] | None:
    done = subprocess.run(["prlimit", f"--cpu={patience}", *command], capture_output=True)
    return None if done.returncode == -signal.SIGKILL else (done.returncode, done.stdout)


def try_csmith(seed: int, folder: Path, build: Path) -> tuple[str, Path]:
    chance = random.Random(seed)
    level = chance.choice(["-O0", "-O1", "-O2", "-O3", "-Os"])
    features = [feature for feature in CLANG_FEATURES if chance.random() < 0.5]
    module = folder / "program.wasm"
    subprocess.run(["csmith", "--seed", str(seed), "--no-argc", "--no-packed-struct", "--max-funcs", "6",
                    "--output", "program.c"], cwd=folder, check=True)
    (folder / "wasm-opt").symlink_to("/bin/true")  # or clang runs the real one, which takes minutes on some seeds
    subprocess.run(["clang", "--target=wasm32-wasi", "-w", "-B", folder, "-I/usr/include/csmith", level, *features,
                    folder / "program.c", "-o", module], check=True)
    expected = outcome(["node", "--no-warnings", ROOT / "bench/run-wasi.mjs", module], NODE_PATIENCE)
    if not expected:
        return "unusable", module
    agrees = all(outcome([build / "weft", "run", "--no-cache", *tier, module], WEFT_PATIENCE) == expected
                 for tier in TIERS)
    return "agree" if agrees else "differ", module


def try_binaryen(features: list[str], seed: int, folder: Path, build: Path) -> tuple[str, Path]:
    """What is kept is a script with node's answers, which can become a test as it is."""
    module = binaryen.generate(seed, folder, features)
    expected = outcome(["node", "--wasm-allow-mixed-eh-for-testing", HERE / "answers.mjs", module], WEFT_PATIENCE)
    # It may trap while it is instantiated, exhaust the stack, or have nothing to call.
    if not expected or expected[0] != 0 or b"(assert_" not in expected[1]:
        return "unusable", module
    script = folder / "program.wast"
    script.write_bytes(expected[1])
    modes = [*TIERS, ["--stress-gc"]] if "gc" in features else TIERS
    results = (outcome([build / "weft", "wast", "--verify", *mode, script], WEFT_PATIENCE) for mode in modes)
    return "agree" if all(result and result[0] == 0 for result in results) else "differ", script


GENERATORS: dict[str, Callable[[int, Path, Path], tuple[str, Path]]] = {
    "csmith": try_csmith,
    "binaryen": partial(try_binaryen, []),
    "binaryen-gc": partial(try_binaryen, ["gc", "exception-handling"]),
    "binaryen-memories": partial(try_binaryen, ["threads", "memory64", "multimemory"]),
}


def try_seed(generator: str, seed: int, build: Path) -> str:
    with tempfile.TemporaryDirectory(prefix="weft-differ-") as folder:
        verdict, program = GENERATORS[generator](seed, Path(folder), build)
        if verdict == "differ":
            kept = build / f"{generator}-{seed}{program.suffix}"
            shutil.copy(program, kept)
            print(f"differs: {kept}", flush=True)
    return verdict


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--generator", action="append", choices=GENERATORS, help="only this one")
    parser.add_argument("--seeds", nargs=2, type=int, default=[1, 1000], metavar=("FIRST", "LAST"))
    parser.add_argument("--shard", nargs=2, type=int, default=[0, 1], metavar=("K", "N"),
                        help="only seeds that leave K when divided by N")
    parser.add_argument("--build", type=Path, default=ROOT / "build", help="the binary folder")
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    options = parser.parse_args()

    (first, last), (shard, shards) = options.seeds, options.shard
    trials = [(generator, seed, options.build.resolve()) for seed in range(first, last + 1)
              if seed % shards == shard for generator in options.generator or GENERATORS]
    with ThreadPoolExecutor(options.jobs) as pool:
        verdicts = Counter(pool.map(lambda trial: try_seed(*trial), trials))
    print(f"{verdicts['agree']} agree, {verdicts['differ']} differ, {verdicts['unusable']} unusable on node")
    return 0 if verdicts["agree"] and not verdicts["differ"] else 1


if __name__ == "__main__":
    sys.exit(main())
