"""Generated programs that change their types print the same in every tier.

WEFT_SEEDS=FIRST-LAST chooses them.
"""
import os

from support import ROOT, CommandTest

GENERATOR = ROOT / "tests/js_tiers/generate.js"
FIRST, LAST = map(int, os.environ.get("WEFT_SEEDS", "1-24").split("-"))


class TierTest(CommandTest):
    def compare(self, *options, calls, share=1):
        arguments = [GENERATOR, FIRST, FIRST + (LAST - FIRST) // share, calls]
        result = self.weft("run", "--stats", *options, *arguments)
        self.assertEqual(result.out, self.weft("run", "--tier", "quick", *arguments).out)
        self.assertRegex(result.err, r"deopt\.count: [1-9]")

    def test_warmed_up(self):
        self.compare("--threads", "1", calls=900)

    def test_compiled_in_the_background(self):
        self.compare("--threads", "2", calls=1500, share=3)

    def test_compiled_without_a_profile(self):
        self.compare("--tier", "optimized", calls=20, share=2)

    def test_under_stress(self):
        self.compare("--stress", calls=40)

    def test_without_specializing(self):
        self.compare("--stress", "--disable", "specialize", calls=20, share=3)

    def test_collecting_at_every_allocation(self):
        self.compare("--stress", "--stress-gc", calls=8, share=12)
