"""Commands and plugins from Go and Zig, where `scripts/setup languages` has installed those."""
import hashlib
import json
import os
import shutil
import subprocess
import unittest

from support import MODES, ROOT, CommandTest

SOURCES = ROOT / "tests/guests/languages"
ENVIRONMENT = dict(os.environ)  # the compilers keep their own caches
SLOW_LINES = "echo one; sleep 0.3; echo two"


class LanguageTest(CommandTest):
    def command_prints(self, lines):
        (self.folder / "box").mkdir()
        for mode in MODES:
            with self.subTest(mode=mode), subprocess.Popen(SLOW_LINES, shell=True, stdout=subprocess.PIPE) as feeder:
                result = self.weft("run", *mode, "--dir", "box::/box", "--env", "GREETING=hello", "m.wasm", "word",
                                   stdin=feeder.stdout, status=7)
                self.assertEqual(result.out.splitlines(), [*lines, "ONE", "TWO"])

    def plugin_gives(self, export, argument, expected):
        for mode in MODES:
            self.assertEqual(self.weft("run", *mode, "--invoke", export, "m.wasm", argument).out, f"{expected}\n")


@unittest.skipUnless(shutil.which("go"), "no go on PATH")
class Go(LanguageTest):
    def build(self, source, *flags):
        subprocess.run(["go", "build", *flags, "-o", self.folder / "m.wasm", SOURCES / source],
                       env={**ENVIRONMENT, "GOOS": "wasip1", "GOARCH": "wasm"}, check=True)

    def test_command(self):
        self.build("command.go")
        squares = json.dumps({str(i): i * i for i in range(20000)}, sort_keys=True, separators=",:") + "\n"
        self.command_prints(["[word] hello", hashlib.sha256(squares.encode()).hexdigest(),
                             "[/box/a/b /box/a/link /box/a/moved.gz]", "0", "6 true",
                             "runtime error: index out of range [2] with length 2"])

    def test_plugin(self):
        self.build("plugin.go", "-buildmode=c-shared")
        self.plugin_gives("factorial_digits", 1000, 2568)


@unittest.skipUnless(shutil.which("zig"), "no zig on PATH")
class Zig(LanguageTest):
    def build(self, source, *flags):
        subprocess.run(["zig", "build-exe", "-target", "wasm32-wasi", *flags, "-femit-bin=m.wasm", SOURCES / source],
                       cwd=self.folder, env=ENVIRONMENT, check=True)

    def test_command(self):
        self.build("command.zig")
        self.command_prints(["word", hashlib.sha256(b"weft" * 1000).hexdigest(), "2", "true"])

    def test_plugin(self):
        self.build("plugin.zig", "-OReleaseFast", "-mcpu=generic+simd128+tail_call", "-mexec-model=reactor",
                   "-fno-entry", "-rdynamic")
        self.plugin_gives("sum_of_squares", 100000, 100000 * 100001 * 200001 // 6)
