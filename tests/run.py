#!/usr/bin/env python3
"""Runs the cmocka programs of a binary folder and tests/cli/test_*.py, and counts their tests."""
import argparse
import os
import re
import shlex
import signal
import subprocess
import sys
import time
import unittest
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

TESTS = Path(__file__).resolve().parent
PATIENCE = 600  # seconds for one suite
EMULATOR_SLOWNESS = 5


@dataclass
class Suite:
    name: str
    command: list[str]


@dataclass
class Outcome:
    passed: int
    failed: int
    skips: list[str]
    output: str
    seconds: float


class TapResult(unittest.TestResult):
    """Prints a line of the Test Anything Protocol for each test, as cmocka does."""

    def startTest(self, test: unittest.TestCase) -> None:
        self.before = len(self.errors), len(self.failures), len(self.skipped)

    def stopTest(self, test: unittest.TestCase) -> None:
        errors, failures, skipped = self.before
        if self.errors[errors:] or self.failures[failures:]:
            print("not ok 0 -", test.id(), flush=True)
        elif self.skipped[skipped:]:
            print("ok 0 # SKIP", self.skipped[-1][1], flush=True)
        else:
            print("ok 0 -", test.id(), flush=True)


def run_python_module(name: str) -> int:
    sys.path.insert(0, str(TESTS / "cli"))
    result = TapResult()
    unittest.defaultTestLoader.loadTestsFromName(name).run(result)
    for test, trace in result.errors + result.failures:
        print(test, trace, sep="\n")
    return 0 if result.wasSuccessful() else 1


def emulated(program: Path, emulator: list[str]) -> Path:
    """Gives a script that runs the program under the emulator, if there is one."""
    if not emulator:
        return program
    script = program.parent / "emulated" / program.name
    script.parent.mkdir(exist_ok=True)
    script.write_text(f'#!/bin/sh\nexec {shlex.join([*emulator, str(program)])} "$@"\n')
    script.chmod(0o755)
    return script


def find_suites(build: Path, emulator: list[str]) -> list[Suite]:
    programs = [f"{source.parent.name}-{source.stem}" for source in sorted(TESTS.glob("*/*_test.c"))]
    modules = [source.stem for source in sorted(TESTS.glob("cli/test_*.py"))]
    return [Suite(f"cli-{name}", [sys.executable, __file__, "--module", name]) for name in modules] + [
        Suite(name, [*emulator, str(build / "tests" / name)]) for name in programs
    ]


def execute(command: list[str]) -> tuple[int, str]:
    try:
        process = subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE,
                                   stderr=subprocess.STDOUT, errors="replace", start_new_session=True)
    except OSError as error:
        return 1, f"{error}\n"
    patience = PATIENCE * (EMULATOR_SLOWNESS if "WEFT_EMULATOR" in os.environ else 1)
    try:
        output = process.communicate(timeout=patience)[0]
    except subprocess.TimeoutExpired:
        os.killpg(process.pid, signal.SIGKILL)
        output = process.communicate()[0] + f"stopped after {patience} seconds\n"
    return process.returncode, output


def run_suite(suite: Suite) -> Outcome:
    start = time.monotonic()
    status, output = execute(suite.command)
    skips = re.findall(r"^(?:not )?ok \d+ # SKIP (.*)", output, re.MULTILINE)
    passed = len(re.findall(r"^ok \d+ - ", output, re.MULTILINE))
    failed = len(re.findall(r"^not ok \d+ - ", output, re.MULTILINE))
    if not failed and (status != 0 or not (passed or skips)):
        failed = 1
        output += f"ended with status {status} after {passed} tests\n"
    return Outcome(passed, failed, skips, output, time.monotonic() - start)


def report(suite: Suite, outcome: Outcome) -> None:
    verdict = "FAIL" if outcome.failed else "ok"
    print(f"{verdict:5}{suite.name:40}{outcome.passed + outcome.failed:6} tests{outcome.seconds:7.1f} s")
    for reason in sorted(set(outcome.skips)):
        print(f"     skipped: {reason}")
    if outcome.failed:
        print(re.sub(r"^ok \d+ .*\n", "", outcome.output, flags=re.MULTILINE))
    sys.stdout.flush()


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("words", metavar="WORD", nargs="*", help="only suites with this in their name")
    parser.add_argument("--build", type=Path, default=TESTS.parent / "build", help="the binary folder")
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    parser.add_argument("--emulator", type=shlex.split, default=[], help="the command that runs a build for another CPU")
    parser.add_argument("--module", help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.module:
        return run_python_module(options.module)

    build = options.build.resolve()
    os.environ.update(WEFT=str(emulated(build / "weft", options.emulator)), WEFT_BUILD=str(build),
                      CMOCKA_MESSAGE_OUTPUT="TAP")
    if options.emulator:
        os.environ["WEFT_EMULATOR"] = shlex.join(options.emulator)
    os.environ.setdefault("WEFT_CORPUS", str(TESTS.parents[1] / "shared/corpus"))
    os.environ["PATH"] = f"{TESTS.parent / '.tools/bin'}:{os.environ['PATH']}"
    suites = [suite for suite in find_suites(build, options.emulator)
              if any(word in suite.name for word in options.words or [""])]
    passed = failed = skipped = 0
    with ThreadPoolExecutor(options.jobs) as pool:
        for suite, outcome in zip(suites, pool.map(run_suite, suites)):
            report(suite, outcome)
            passed += outcome.passed
            failed += outcome.failed
            skipped += len(outcome.skips)
    if skipped:
        print(f"{skipped} skipped, for the reasons above")
    print(f"{passed} passed, {failed} failed")
    return 1 if failed or not passed else 0


if __name__ == "__main__":
    sys.exit(main())
