"""Each libFuzzer target gets through its seeds, and through every input that once was a finding."""
import os
import subprocess
import sys

from support import BUILD, ROOT, WEFT, CommandTest, for_target

sys.path.insert(0, str(ROOT / "tests/fuzzers"))
import fuzzing


class Replay(CommandTest):
    def replay(self, target):
        inputs = fuzzing.sow(target, WEFT, [ROOT / "tests"], self.folder / "inputs")
        self.assertTrue(inputs)
        result = subprocess.run(for_target(BUILD / f"tests/fuzzer-{target}", *inputs), capture_output=True, text=True,
                                env={**os.environ, "XDG_CACHE_HOME": str(self.folder)})
        self.assertEqual(result.returncode, 0, result.stderr.rpartition("trying ")[2])


for source in ROOT.glob("tests/fuzzers/*_fuzzer.c"):
    name = source.stem.removesuffix("_fuzzer")
    setattr(Replay, f"test_{name}", lambda self, name=name: self.replay(name))
