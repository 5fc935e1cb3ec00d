#!/usr/bin/env python3
"""Plays WebAssembly test scripts in each tier and under stress. A command passes if it passes in all of them."""
import argparse
import json
import os
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
MODES = ["quick", "optimized", "auto", "stress"]
PATIENCE = 300  # seconds for one script in one mode
SHOWN = 10  # failures of one script


@dataclass
class Tally:
    passed: int = 0
    skipped: int = 0
    failures: list[str] = field(default_factory=list)


def verdicts_of(player: Path, mode: str, script: Path, count: int) -> list[str]:
    """One for each command. If the player ends badly, the rest of them fail, or else the last."""
    try:
        done = subprocess.run([player, mode, script.name], cwd=script.parent, capture_output=True,
                              errors="replace", timeout=PATIENCE)
    except subprocess.TimeoutExpired:
        return [f"fail the script took over {PATIENCE} seconds"] * count
    verdicts = done.stdout.splitlines()
    if done.returncode == 0 and len(verdicts) == count:
        return verdicts
    verdicts = verdicts[:count - 1] + [f"fail the player ended with {done.returncode}\n{done.stderr}"]
    return verdicts + ["fail not reached"] * (count - len(verdicts))


def play(player: Path, source: Path, modes: list[str] = MODES) -> Tally:
    with tempfile.TemporaryDirectory(prefix="weft-spec-") as folder:
        script = Path(folder, "script.json")
        subprocess.run(["wast2json", "--enable-tail-call", "--enable-extended-const", source,
                        "-o", script], check=True)
        lines = [command["line"] for command in json.loads(script.read_bytes())["commands"]]
        runs = [verdicts_of(player, mode, script, len(lines)) for mode in modes]

    tally = Tally()
    for line, *verdicts in zip(lines, *runs):
        failures = [f"{source.name}:{line}: {mode}: {verdict.removeprefix('fail ')}"
                    for mode, verdict in zip(modes, verdicts) if verdict not in ("pass", "skip")]
        if failures:
            tally.failures.append(failures[0])
        elif "skip" in verdicts:
            tally.skipped += 1
        else:
            tally.passed += 1
    return tally


def main() -> int:
    folder = Path(os.environ.get("WEFT_CORPUS", ROOT.parent / "shared/corpus"), "wasm/spec")
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scripts", metavar="FILE.wast", nargs="*", type=Path,
                        help="by default, the specification's own, in $WEFT_CORPUS/wasm/spec")
    parser.add_argument("--build", type=Path, default=ROOT / "build", help="the binary folder")
    parser.add_argument("--mode", action="append", choices=MODES, help="only in this one")
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    options = parser.parse_args()
    scripts = options.scripts or sorted(folder.rglob("*.wast"))
    if not scripts:
        print(f"there are no scripts in {folder}: set WEFT_CORPUS", file=sys.stderr)
        return 2

    player = options.build.resolve() / "tests/spec-player"
    total = Tally()
    with ThreadPoolExecutor(options.jobs) as pool:
        for tally in pool.map(lambda script: play(player, script, options.mode or MODES), scripts):
            for failure in tally.failures[:SHOWN]:
                print(failure, flush=True)
            total.passed += tally.passed
            total.skipped += tally.skipped
            total.failures += tally.failures
    print(f"{total.passed} passed, {len(total.failures)} failed, {total.skipped} skipped")
    return 1 if total.failures else 0


if __name__ == "__main__":
    sys.exit(main())
