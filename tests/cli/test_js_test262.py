"""A sample of test262. `make test262` runs all of it."""
import subprocess
import sys
import unittest

from support import ROOT, WEFT, needs_corpus


@needs_corpus("js")
class Test262(unittest.TestCase):
    def sample(self, count, seed, *options):
        command = [sys.executable, ROOT / "tests/test262/run.py", "--sample", str(count), "--seed", str(seed),
                   "--one-mode", "--", WEFT, "run", *options]
        result = subprocess.run(command, capture_output=True, text=True)
        self.assertEqual(result.returncode, 0, result.stdout + result.stderr)

    def test_sample(self):
        self.sample(400, 1)

    def test_sample_under_stress(self):
        self.sample(200, 2, "--stress")

    def test_sample_collecting_at_every_allocation(self):
        self.sample(40, 3, "--stress-gc")

    def test_sample_with_the_barriers_checked(self):
        for seed, kind in enumerate(["minor", "major", "step"], 4):
            self.sample(25, seed, "--stress", "--check-gc", kind)
