#!/usr/bin/env python3
"""Runs generated WebAssembly programs on node and in each of weft's tiers, and reports any difference.

A program depends on its seed alone, so machines can share a range of seeds. Even seeds are C programs from csmith,
odd ones modules from `wasm-opt -ttf`. The module of each difference is kept in the current folder.
"""
import argparse
import random
import re
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
NODE = ["node", "--no-warnings", str(ROOT / "bench/run-wasi.mjs")]
FEATURES = ["--enable-simd", "--enable-bulk-memory", "--enable-sign-ext", "--enable-multivalue",
            "--enable-nontrapping-float-to-int", "--enable-tail-call"]
SETTINGS = [["--tier", "quick"], ["--tier", "optimized"], ["--stress"]]
TRAP = 134
Outcome = tuple[int, bytes]  # the exit status, and what was printed


def make(folder: Path, *command: str | int) -> str:
    return subprocess.run(list(map(str, command)), cwd=folder, check=True, capture_output=True, text=True).stdout


def from_csmith(seed: int, folder: Path) -> list[str]:
    make(folder, "csmith", "--seed", seed, "--no-argc", "--output", "program.c")
    make(folder, "clang", "--target=wasm32-wasi", f"-O{seed // 2 % 3}", "-w", "-msimd128", "-I/usr/include/csmith",
         "program.c", "-o", "program.wasm")
    return []


def from_binaryen(seed: int, folder: Path) -> list[str]:
    """Adds an export that calls all others, and gives a hash of their results, the log and memory."""
    generator = random.Random(seed)
    (folder / "noise").write_bytes(generator.randbytes(generator.choice([5_000, 40_000, 150_000])))
    make(folder, "wasm-opt", "-ttf", "noise", *FEATURES, "--denan", "-o", "raw.wasm")
    text = make(folder, "wasm-opt", "raw.wasm", *FEATURES, "--print", "-o", "/dev/null")

    def stir(kind: str) -> str:
        as_bits = {"i32": "i64.extend_i32_u", "f32": "i32.reinterpret_f32 i64.extend_i32_u", "i64": "",
                   "f64": "i64.reinterpret_f64", "v128": "call $fold"}
        return f"{as_bits[kind]} call $stir "

    text = re.sub(r'\(import "[^"]+" "[^"]+" \(func (\S+) \(param (\w+)\)\)\)',
                  lambda found: f"(func {found[1]} (param {found[2]}) local.get 0 {stir(found[2])})", text)
    calls = ""
    for name in re.findall(r'\(export "[^"]+" \(func (\S+)\)\)', text):
        heading = text.split(f"\n (func {name}", 1)[1].split("\n", 1)[0]
        for kind in re.findall(r"\(param \S+ (\w+)\)", heading):
            calls += "v128.const i64x2 1 2 " if kind == "v128" else f"{kind}.const {generator.randint(-9, 99)} "
        results = " ".join(re.findall(r"\(result ([^)]+)\)", heading)).split()
        calls += f"call {name} " + "".join(map(stir, reversed(results)))
    (folder / "program.wat").write_text(text.rstrip().removesuffix(")") + f"""
        (global $hash (mut i64) (i64.const 0))
        (func $stir (param i64)
          (global.set $hash (i64.add (i64.mul (global.get $hash) (i64.const 1000003)) (local.get 0))))
        (func $fold (param v128) (result i64)
          (call $stir (i64x2.extract_lane 0 (local.get 0))) (i64x2.extract_lane 1 (local.get 0)))
        (func (export "all") (result i64) {calls} global.get $hash))""")
    make(folder, "wat2wasm", "--enable-tail-call", "program.wat", "-o", "program.wasm")
    return ["--invoke", "all"]


def run(command: Sequence[str | Path], patience: int) -> Outcome | None:
    try:
        result = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, timeout=patience)
    except subprocess.TimeoutExpired:
        return None
    return result.returncode, result.stdout


def judge(seed: int, weft: Path, folder: Path) -> str:
    options = (from_binaryen if seed % 2 else from_csmith)(seed, folder)
    module = folder / "program.wasm"
    expected = run([*NODE, *options, module], patience=3)
    if not expected or expected[0] not in (0, TRAP):
        return "not finished by node"
    for setting in SETTINGS:
        outcome = run([weft, "run", "--no-cache", "--verify", *setting, *options, module], patience=120)
        if outcome != expected:
            shutil.copy(module, f"difference-{seed}.wasm")
            print(f"seed {seed}, {' '.join(setting + options)}: {outcome}, but node gives {expected}", flush=True)
            return "differ"
    return "agree on a trap" if expected[0] == TRAP else "agree"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("first", metavar="FIRST-SEED", type=int)
    parser.add_argument("count", metavar="COUNT", type=int)
    parser.add_argument("--step", type=int, default=1, help="2 keeps to one generator")
    parser.add_argument("--weft", metavar="PATH", type=Path, default=ROOT / "build/weft")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        verdicts = Counter(judge(options.first + i * options.step, options.weft.resolve(), Path(folder))
                           for i in range(options.count))
    print(", ".join(f"{count} {verdict}" for verdict, count in verdicts.most_common()))
    return 1 if verdicts["differ"] else 0


if __name__ == "__main__":
    sys.exit(main())
