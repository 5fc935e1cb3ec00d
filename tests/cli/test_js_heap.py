"""What a script can no longer reach is freed, in every tier; and no barrier or root is missing.

Each script of tests/js_heap makes many times more data than its limit, and prints "done".
"""
import re

from support import IS_SANITIZED, ROOT, CommandTest

SCRIPTS = ROOT / "tests/js_heap"
# ASan pads C's frames with words that are never written, so there a stale reference may stay.
LIMIT = "512M" if IS_SANITIZED else "8M"


class HeapTest(CommandTest):
    def check(self, script, tier):
        name = self.write(script.name, (SCRIPTS / "prelude.js").read_bytes() + script.read_bytes())
        self.assertEqual(self.weft("run", "--max-memory", LIMIT, "--tier", tier, name).out, "done\n")

    def test_the_limit_has_the_same_error_in_every_tier(self):
        name = self.write("greedy.js", "var list = null;\nfor (;;) list = {list: list};")
        for tier in "quick", "auto", "optimized":
            result = self.refuses("run", "--max-memory", LIMIT, "--tier", tier, name, status=1,
                                  saying="out of memory: the script needs more than its limit")
            self.assertRegex(result.err, re.escape(name) + ":2:")


for script in sorted(set(SCRIPTS.glob("*.js")) - {SCRIPTS / "prelude.js"}):
    for tier in "quick", "auto", "optimized":
        setattr(HeapTest, f"test_{script.stem}_{tier}".replace("-", "_"),
                lambda self, script=script, tier=tier: self.check(script, tier))
