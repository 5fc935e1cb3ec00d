#!/usr/bin/env python3
"""Runs the libFuzzer targets of a binary folder, from seeds that it makes of the tests' inputs.

What a target has learnt, and any finding, stay in the folder under fuzzing/TARGET. Once a finding is mended, it goes
into tests/fuzzers/found/TARGET, which the tests replay with the seeds."""
import argparse
import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

HERE = Path(__file__).resolve().parent
TESTS = HERE.parent
sys.path.insert(0, str(TESTS / "spec"))
import wast

LONGEST_INPUT = 8192
# To note where each block was allocated takes a tenth of the time. Running the target on a finding shows it.
SANITIZERS = {"ASAN_OPTIONS": "malloc_context_size=2"}
REGEXPS = [rb"(a|b*?)+c{2,5}$" b"\nabbcc", rb"^(?=(\w+))\1\b[^\d\s-z]" b"\nword!", rb"(?!x)(?:\u00e9|\x41|\cJ|.)*" b"\nA"]


def contents(folders: Iterable[Path], pattern: str) -> Iterator[bytes]:
    return (path.read_bytes() for folder in folders for path in sorted(folder.rglob(pattern)))


def filtered(command: list[str | Path], inputs: Iterable[bytes]) -> Iterator[bytes]:
    return (subprocess.run(command, input=each, capture_output=True).stdout for each in inputs)


def scripted_modules(folders: list[Path]) -> Iterator[bytes]:
    """As text or in binary, whichever way they are written."""
    yield from contents(folders, "*.wat")
    for script in contents(folders, "*.wast"):
        yield from wast.modules_of(script)


def modules(weft: Path, folders: list[Path]) -> Iterator[bytes]:
    for module in scripted_modules(folders):
        yield from [module] if module.startswith(b"\0") else filtered([weft, "asm", "-", "--kind=wat", "-o", "-"], [module])


def logs(weft: Path, folders: list[Path]) -> Iterator[bytes]:
    for seed in range(20):
        yield subprocess.check_output([weft, "fuzz", TESTS / "tools/subject.weft", f"--seed={seed}", "--record=-",
                                       "-o", os.devnull])


def profiles(weft: Path, folders: list[Path]) -> Iterator[bytes]:
    with tempfile.NamedTemporaryFile() as profile:
        for argument in "1", "27", "703":
            subprocess.run([weft, "run", "--profile-out", profile.name, TESTS / "tools/subject.weft", argument],
                           check=True, capture_output=True)
            yield Path(profile.name).read_bytes()


def scripts(weft: Path, folders: list[Path]) -> Iterable[bytes]:
    """Single lines of the tests' scripts, since whole ones use up the time that an input has."""
    lines = {line.strip(b" ,") for text in contents([TESTS / "js"], "*.js") for line in text.splitlines()}
    yield from (b"(%s)()" % line if re.match(rb"(async )?\(\) =>", line) else line for line in sorted(lines)[::2])
    yield b"import a, * as b from 'input'; import { c as d } from 'other'; export default await import('x'); export let c"
    yield b"export * from 'input'; export * as e from 'a'; export { default as 'f' } from 'a' with { type: 'json' }"


SEEDS: dict[str, Callable[[Path, list[Path]], Iterable[bytes]]] = {
    "wasm": modules,
    "wat": lambda weft, folders: scripted_modules(folders),
    "spirv_binary": lambda weft, folders: filtered([weft, "asm", "--kind=spvasm", "-", "-o", "-"],
                                                   contents(folders, "*.spvasm")),
    "spirv_text": lambda weft, folders: contents(folders, "*.spvasm"),
    "ir": lambda weft, folders: contents(folders, "*.weft"),
    "js": scripts,
    "regexp": lambda weft, folders: REGEXPS,
    "log": logs,
    "profile": profiles,
    "cache": lambda weft, folders: [bytes([place, 1]) for place in range(0, 256, 5)],
}


def sow(target: str, weft: Path, sources: list[Path], field: Path) -> list[Path]:
    """Writes a target's seeds, made of the files under `sources`, and its past findings."""
    field.mkdir(parents=True, exist_ok=True)
    seeds = [seed for seed in SEEDS[target](weft, sources) if seed]
    for number, seed in enumerate([*seeds, *contents([HERE / "found" / target], "*")]):
        (field / f"seed-{number}").write_bytes(seed)
    return sorted(field.iterdir())


def fuzz(target: str, build: Path, weft: Path, seconds: int) -> bool:
    folder = build / "fuzzing" / target
    if not folder.exists():
        corpus = Path(os.environ.get("WEFT_CORPUS", TESTS.parents[1] / "shared/corpus"))
        with tempfile.TemporaryDirectory() as unpacked:
            if wast.ARCHIVE.exists():
                wast.unpack(Path(unpacked))
            sow(target, weft, [TESTS, corpus / "spirv", Path(unpacked)], folder / "inputs")
    with open(folder / "log", "w") as log:
        status = subprocess.call([build / f"tests/fuzzer-{target}", "inputs", f"-max_total_time={seconds}",
                                  f"-max_len={LONGEST_INPUT}", "-timeout=30", "-rss_limit_mb=4096",
                                  "-entropic=0"],
                                 cwd=folder, stderr=log, env={**SANITIZERS, **os.environ, "XDG_CACHE_HOME": str(folder)})
    verdict = f"a finding; see {folder / 'log'}" if status else (folder / "log").read_text().splitlines()[-1]
    print(f"{target}: {verdict}", flush=True)
    return status == 0


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("targets", metavar="TARGET", nargs="*", help=f"of {', '.join(SEEDS)}; by default all")
    parser.add_argument("--build", type=Path, default=TESTS.parent / "build-fuzz", help="made with -DWEFT_FUZZERS=ON")
    parser.add_argument("--weft", type=Path, default=TESTS.parent / "build/weft", help="to make seeds with")
    parser.add_argument("--seconds", type=int, default=600, help="for each target")
    parser.add_argument("--jobs", type=int, default=os.cpu_count(), help="how many targets run at once")
    options = parser.parse_args()
    with ThreadPoolExecutor(options.jobs) as pool:
        verdicts = list(pool.map(lambda target: fuzz(target, options.build.resolve(), options.weft.resolve(),
                                                     options.seconds), options.targets or SEEDS))
    return 0 if all(verdicts) else 1


if __name__ == "__main__":
    sys.exit(main())
