"""Each script under tests/js prints its .out in every tier, within 10 s of CPU time and 512 MB.

WEFT_CHECK_GC=minor, major or step has every allocation of the mode "checked" collect, which takes long.
"""
import os
import resource

from support import ROOT, TIERS, CommandTest

SCRIPTS = ROOT / "tests/js"
MODES = {**{tier: ["--tier", tier] for tier in TIERS}, "auto": [], "stress": ["--stress"],
         "checked": ["--stress", "--check-gc", os.environ.get("WEFT_CHECK_GC", "none")]}
NEW_YORK = "EST5EDT,M3.2.0,M11.1.0"
SECONDS = 3600 if "WEFT_CHECK_GC" in os.environ else 60 if "sanitize" in os.environ.get("WEFT", "") else 10


def limit_time():
    resource.setrlimit(resource.RLIMIT_CPU, (SECONDS, SECONDS))


class ScriptTest(CommandTest):
    def check(self, script, options):
        prelude = b"" if script.parent.name == "cases" else (SCRIPTS / "prelude.js").read_bytes()
        name = self.write(script.name, prelude + script.read_bytes())
        result = self.weft("run", "--max-memory", "512M", *options, name,
                           env={**os.environ, "TZ": NEW_YORK}, preexec_fn=limit_time)
        self.assertEqual(result.out, script.with_suffix(".out").read_text())


for script in sorted(SCRIPTS.glob("*/*.out")):
    for mode, options in MODES.items():
        setattr(ScriptTest, f"test_{script.parent.name}_{script.stem}_{mode}".replace("-", "_"),
                lambda self, script=script, options=options: self.check(script.with_suffix(".js"), options))
