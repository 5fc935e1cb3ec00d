#!/usr/bin/env python3
"""Plays the scripts of the WebAssembly specification with `weft wast`, in each tier and under stress."""
import argparse
import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
ARCHIVE = Path(os.environ.get("WEFT_CORPUS", ROOT.parent / "shared/corpus"), "wasm/spec3.tar.xz")
FOLDERS = ["core", "legacy", "threads/core/threads"]
MODES = ["--tier=quick", "--tier=optimized", "--tier=auto", "--stress"]
TOKEN = re.compile(rb'"(?:[^"\\]|\\.)*"|;;[^\r\n]*|\(;.*?;\)|\(module\b|[()]', re.DOTALL)


@dataclass
class Tally:
    mode: str
    passed: int
    failed: int
    report: str


def unpack(folder: Path) -> list[Path]:
    subprocess.run(["tar", "-xf", ARCHIVE, "-C", folder], check=True)
    return [script for part in FOLDERS for script in sorted((folder / "spec3" / part).rglob("*.wast"))]


def play_in(mode: str, weft: Path, scripts: Sequence[Path]) -> Tally:
    done = subprocess.run([weft, "wast", *mode.split(), *scripts], capture_output=True, errors="replace")
    counts = re.fullmatch(r"(\d+) passed, (\d+) failed\n", done.stdout)
    if not counts or done.returncode != (counts[2] != "0") or (done.returncode == 0 and done.stderr):
        return Tally(mode, 0, 1, f"{done.stderr}weft ended with {done.returncode}\n")
    return Tally(mode, int(counts[1]), int(counts[2]), done.stderr)


def play(weft: Path, scripts: Sequence[Path], modes: Sequence[str] = MODES) -> list[Tally]:
    return [play_in(mode, weft, scripts) for mode in modes]


def modules_of(script: bytes) -> Iterator[bytes]:
    """Each module that a script spells out, as its text, and each that it gives in binary, as its bytes."""
    starts: list[re.Match[bytes]] = []
    for token in TOKEN.finditer(script):
        if token[0] in (b"(", b"(module"):
            starts.append(token)
        elif token[0] == b")" and starts and (start := starts.pop())[0] == b"(module":
            text = script[start.start():token.end()].replace(b"(module definition", b"(module")
            if re.match(rb"\(module\s+(\$\S+\s+)?binary", text):
                strings = b"".join(each[1:-1] for each in TOKEN.findall(text) if each.startswith(b'"'))
                yield re.sub(rb"\\([0-9a-fA-F]{2})", lambda escape: bytes([int(escape[1], 16)]), strings)
            elif not re.match(rb"\(module\s+(\$\S+\s+)?(quote|instance)|\(module \$\S+\)$", text):
                yield text


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--weft", type=Path, default=ROOT / "build/weft")
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    options = parser.parse_args()
    if not ARCHIVE.exists():
        print(f"there is no {ARCHIVE}: set WEFT_CORPUS", file=sys.stderr)
        return 2

    with tempfile.TemporaryDirectory(prefix="weft-spec-") as folder, ThreadPoolExecutor(options.jobs) as pool:
        scripts = unpack(Path(folder))
        runs = [(mode, scripts) for mode in MODES]
        runs.append(("--stress-gc", [script for script in scripts if {"gc", "exceptions"} & set(script.parts)]))
        tallies = list(pool.map(lambda run: play_in(run[0], options.weft, run[1]), runs))
    for tally in tallies:
        print(f"{tally.report}{tally.mode}: {tally.passed} passed, {tally.failed} failed")
    return 1 if any(tally.failed for tally in tallies) else 0


if __name__ == "__main__":
    sys.exit(main())
