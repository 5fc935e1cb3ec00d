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
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import binaryen

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]

TIERS = [["--tier", "quick"], ["--tier", "optimized"], ["--tier", "auto"], ["--stress"]]
NODE_PATIENCE = 1  # seconds of processor time, after which a program counts as endless
WEFT_PATIENCE = 60
BATCH = 50  # seeds
CLANG_FEATURES = ["-msimd128", "-mbulk-memory", "-msign-ext", "-mnontrapping-fptoint", "-mtail-call"]


def outcome(command: list[str | Path], patience: int) -> tuple[int, bytes] | None:
    done = subprocess.run(["prlimit", f"--cpu={patience}", *command], capture_output=True)
    return None if done.returncode == -signal.SIGKILL else (done.returncode, done.stdout)


def make_csmith_program(seed: int, folder: Path) -> Path:
    chance = random.Random(seed)
    level = chance.choice(["-O0", "-O1", "-O2", "-O3", "-Os"])
    features = [feature for feature in CLANG_FEATURES if chance.random() < 0.5]
    module = folder / "program.wasm"
    subprocess.run(["csmith", "--seed", str(seed), "--no-argc", "--no-packed-struct", "--max-funcs", "6",
                    "--output", "program.c"], cwd=folder, check=True)
    (folder / "wasm-opt").symlink_to("/bin/true")  # or clang runs the real one, which takes minutes on some seeds
    subprocess.run(["clang", "--target=wasm32-wasi", "-w", "-B", folder, "-I/usr/include/csmith", level, *features,
                    folder / "program.c", "-o", module], check=True)
    return module


def record_outputs(modules: list[Path]) -> None:
    for module in modules:
        expected = outcome(["node", "--no-warnings", ROOT / "bench/run-wasi.mjs", module], NODE_PATIENCE)
        module.with_suffix(".out").write_bytes(expected[1] if expected and expected[0] == 0 else b"")


def prints_the_same(weft: Path, output: Path) -> bool:
    commands: list[list[str | Path]] = [[weft, "run", "--no-cache", "--verify", *tier, output.with_suffix(".wasm")]
                                        for tier in TIERS]
    return all(outcome(command, WEFT_PATIENCE) == (0, output.read_bytes()) for command in commands)


def record_scripts(modules: list[Path]) -> None:
    """One process serves them all, since node takes longer to start than they take to run."""
    outcome(["node", "--wasm-allow-mixed-eh-for-testing", HERE / "answers.mjs", *modules], WEFT_PATIENCE)


def passes_script(modes: list[list[str]], weft: Path, script: Path) -> bool:
    results = (outcome([weft, "wast", "--verify", *mode, script], WEFT_PATIENCE) for mode in modes)
    return all(result and result[0] == 0 for result in results)


@dataclass
class Generator:
    make: Callable[[int, Path], Path]
    record: Callable[[list[Path]], None]  # leaves node's answers beside each module; empty ones if it is unusable
    suffix: str  # of those answers
    agrees: Callable[[Path, Path], bool]


def from_binaryen(features: list[str], modes: list[list[str]]) -> Generator:
    """Its answers are a script, which can become a test as it is."""
    return Generator(partial(binaryen.generate, features=features), record_scripts, ".wast", partial(passes_script, modes))


GENERATORS = {
    "csmith": Generator(make_csmith_program, record_outputs, ".out", prints_the_same),
    "binaryen": from_binaryen([], TIERS),
    "binaryen-gc": from_binaryen(["gc", "exception-handling"], [*TIERS, ["--stress-gc"]]),
    "binaryen-memories": from_binaryen(["threads", "memory64", "multimemory"], TIERS),
}


def try_seeds(name: str, seeds: list[int], store: Path, build: Path) -> Counter[str]:
    generator = GENERATORS[name]
    answers = {seed: store / f"{name}-{seed}{generator.suffix}" for seed in seeds}
    missing = {seed: path.with_suffix(".wasm") for seed, path in answers.items() if not path.exists()}
    for seed, module in missing.items():
        with tempfile.TemporaryDirectory(prefix="weft-differ-") as folder:
            shutil.move(generator.make(seed, Path(folder)), module)
    if missing:
        generator.record(list(missing.values()))

    verdicts: Counter[str] = Counter()
    for path in answers.values():
        if not path.exists() or path.stat().st_size == 0:
            verdicts["unusable"] += 1
        elif generator.agrees(build / "weft", path):
            verdicts["agree"] += 1
        else:
            verdicts["differ"] += 1
            shutil.copy(path.with_suffix(".wasm"), build)
            print(f"differs: {shutil.copy(path, build)}", flush=True)
    return verdicts


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--generator", action="append", choices=GENERATORS, help="only this one")
    parser.add_argument("--seeds", nargs=2, type=int, default=[1, 1000], metavar=("FIRST", "LAST"))
    parser.add_argument("--shard", nargs=2, type=int, default=[0, 1], metavar=("K", "N"),
                        help="only seeds that leave K when divided by N")
    parser.add_argument("--build", type=Path, default=ROOT / "build", help="the binary folder")
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    parser.add_argument("--store", type=Path, metavar="FOLDER",
                        help="keeps the programs and node's answers there, so that another run needs only weft")
    options = parser.parse_args()

    (first, last), (shard, shards) = options.seeds, options.shard
    seeds = [seed for seed in range(first, last + 1) if seed % shards == shard]
    with tempfile.TemporaryDirectory(prefix="weft-differ-") as scratch, ThreadPoolExecutor(options.jobs) as pool:
        store = options.store or Path(scratch)
        store.mkdir(parents=True, exist_ok=True)
        batches = [pool.submit(try_seeds, name, seeds[start:start + BATCH], store, options.build.resolve())
                   for start in range(0, len(seeds), BATCH) for name in options.generator or GENERATORS]
        verdicts = sum((batch.result() for batch in batches), Counter[str]())
    print(f"{verdicts['agree']} agree, {verdicts['differ']} differ, {verdicts['unusable']} unusable on node")
    return 0 if verdicts["agree"] and not verdicts["differ"] else 1


if __name__ == "__main__":
    sys.exit(main())
