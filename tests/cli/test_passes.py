"""The tests of passes: each file under tests/opt is IR text, with its expected output behind `;>`.

A file goes through the pass that its folder is named after, or several if `+` joins their names, and those of
`pipeline` go through them all.
A line `; run FUNCTION ARG... = RESULT...` is checked on the input, on the output and in both tiers.
Estimated probabilities are left out of the output, unless the input speaks of a probability.
With WEFT_UPDATE=1 the expected outputs are rewritten; read the difference before you keep it.
"""
import os
import re

from support import ROOT, TIERS, CommandTest

FOLDER = ROOT / "tests/opt"


class Passes(CommandTest):
    def check(self, path):
        text = path.read_text()
        passes = [] if path.parent.name == "pipeline" else [f"--pass={name}" for name in path.parent.name.split("+")]
        output = self.weft("opt", path, *passes, "-o", "-").out
        if "probability" not in re.sub(r"(?m)^;>.*\n", "", text):
            output = re.sub(r", probability .*", "", output)
        if os.environ.get("WEFT_UPDATE"):
            quoted = "".join(f";> {line}".rstrip() + "\n" for line in output.splitlines())
            path.write_text(text := re.sub(r"(?m)^;>.*\n", "", text).rstrip() + "\n\n" + quoted)
        self.assertEqual("".join(re.findall(r"(?m)^;> ?(.*\n)", text)), output)

        self.write("output.weft", output)
        for name, arguments, results in re.findall(r"(?m)^; run (\S+)(.*) = (.*)", text):
            for program, tier in [(path, tier) for tier in TIERS] + [("output.weft", "quick")]:
                ran = self.weft("run", "--verify", "--tier", tier, "--invoke", name, program, *arguments.split())
                self.assertEqual(ran.out.split(), results.split(), f"{program} in the {tier} tier")


for each in sorted(FOLDER.glob("*/*.weft")):
    setattr(Passes, f"test_{each.parent.name}_{each.stem}".replace("-", "_").replace("+", "_"), lambda self, path=each: self.check(path))
