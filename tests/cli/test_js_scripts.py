"""Each script under tests/js prints its .out in every tier, within 20 s of CPU time and 512 MB.

Each also runs with a minor, and with a major, collection at every allocation. For that it does less work (see `many` in the
prelude), and must print what it does with the same work and no forced collection.
"""
import os
import resource

from support import IS_EMULATED, IS_SANITIZED, ROOT, TIERS, CommandTest

SCRIPTS = ROOT / "tests/js"
MODES = {**{tier: ["--tier", tier] for tier in TIERS}, "auto": [], "stress": ["--stress"],
         "checked": ["--stress", "--check-gc", "none"]}
NEW_YORK = "EST5EDT,M3.2.0,M11.1.0"
SECONDS = 200 if IS_EMULATED else 60 if IS_SANITIZED else 20
SHRINK = 500
FORCED_COLLECTIONS = ["minor"] if IS_SANITIZED else ["minor", "major"]


def limit_time():
    resource.setrlimit(resource.RLIMIT_CPU, (SECONDS, SECONDS))


class ScriptTest(CommandTest):
    def output(self, script, options):
        prelude = b"" if script.parent.name == "cases" else (SCRIPTS / "prelude.js").read_bytes()
        name = self.write(script.name, prelude + script.read_bytes())
        return self.weft("run", "--max-memory", "512M", *options, name,
                         env={**os.environ, "TZ": NEW_YORK}, preexec_fn=limit_time).out

    def check(self, script, options):
        self.assertEqual(self.output(script, options), script.with_suffix(".out").read_text())

    def check_collecting(self, script):
        options = ["--stress", "--include", self.write("shrink.js", f"var SHRINK = {SHRINK};")]
        expected = self.output(script, options)
        for kind in FORCED_COLLECTIONS:
            self.assertEqual(self.output(script, [*options, "--check-gc", kind]), expected, kind)


for script in sorted(SCRIPTS.glob("*/*.out")):
    prefix = f"test_{script.parent.name}_{script.stem}".replace("-", "_")
    for mode, options in MODES.items():
        setattr(ScriptTest, f"{prefix}_{mode}",
                lambda self, script=script, options=options: self.check(script.with_suffix(".js"), options))
    setattr(ScriptTest, f"{prefix}_collecting", lambda self, script=script: self.check_collecting(script.with_suffix(".js")))
