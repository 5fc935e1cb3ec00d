"""The tutorial's language, in every tier and collecting at every chance."""
import re
import subprocess
import unittest

from support import BUILD, PATIENCE, ROOT, for_target

SHAPES = (ROOT / "examples/objects/shapes.objects").read_text()
MODES = [[], ["--quick"], ["--optimized"], ["--stress"], ["--optimized", "--stress"]]


def objects(source, *flags):
    return subprocess.run(for_target(BUILD / "objects", *flags), input=source, capture_output=True, text=True,
                          timeout=PATIENCE)


class Objects(unittest.TestCase):
    def assert_prints_what_it_says(self, source):
        expected = re.findall(r"; prints (\S+)", source)
        self.assertTrue(expected)
        for flags in [*MODES, *([*mode, "--collect"] for mode in MODES)]:
            with self.subTest(flags):
                result = objects(source, *flags)
                self.assertEqual((result.returncode, result.stderr, result.stdout.split()), (0, "", expected))

    def test_the_sample(self):
        self.assert_prints_what_it_says(SHAPES)

    def test_the_program_in_the_tutorial(self):
        self.assert_prints_what_it_says(re.search(r"```lisp\n(.*?)```", (ROOT / "docs/tutorial.md").read_text(), re.S)[1])

    def test_the_tutorial_quotes_the_source(self):
        source = "".join("".join(file.read_text().split()) for file in ROOT.glob("examples/objects/*.c"))
        quotations = re.findall(r"```c\n(.*?)```", (ROOT / "docs/tutorial.md").read_text(), re.S)
        self.assertTrue(quotations)
        for quotation in quotations:
            self.assertTrue("".join(quotation.split()) in source, quotation)

    def test_the_sample_uses_every_guard_and_both_cold_blocks(self):
        report = objects(SHAPES, "--stress", "--report").stderr
        for guard in "class test", "method test", "patch point":
            self.assertIn(guard, report)
        for counter in "guard.failed", "deopt.count", "osr.entries":
            self.assertRegex(report, counter + ": [1-9]")

    def test_a_byte_order_mark_and_crlf_change_nothing(self):
        self.assertEqual(objects("\ufeff" + SHAPES.replace("\n", "\r\n")).stdout, objects(SHAPES).stdout)

    def test_mistakes(self):
        endless = "(interface I go) (class C (I)) (method C go () (go self)) (go (new C))"
        for source, words in {"\n(print x)": "line 2: unknown name, at 'x'", "(print 1": "expected )",
                              "(do " * 200: "nested too deep", "(throw 1)": "in main",
                              endless: "call stack exhausted"}.items():
            with self.subTest(source):
                result = objects(source)
                self.assertEqual(result.returncode, 1)
                self.assertIn(words, result.stderr)
