"""SPIRV-Tools as the reference, and the corpus's lists of verdicts."""
import re
import shutil
import subprocess
import unittest

from support import CORPUS, CommandTest


def is_recent():
    version = shutil.which("spirv-val") and subprocess.check_output(["spirv-val", "--version"], text=True)
    return bool(version) and int(re.search(r"(20\d\d)\.", version)[1]) >= 2026


needs_spirv_tools = unittest.skipUnless(is_recent(), "no SPIRV-Tools of 2026 or later on PATH")


def rejected_by_spirv_val(folder, *options):
    """The first line of spirv-val's message for each *.spv of the folder that it rejects, by name."""
    result = subprocess.run(["spirv-val", *options, folder], capture_output=True, text=True)
    assert result.returncode in (0, 1), result.stderr
    return dict(re.findall(r"^error: [^:]*/([^/:]+\.spv):(.*)", result.stderr, re.MULTILINE))


def corpus_verdicts(part):
    """The path, the target environment and the validity of each module in that folder."""
    folder = CORPUS / "spirv" / part
    rows = [line.split("\t") for line in (folder / "expected.tsv").read_text().splitlines()]
    return [(folder / name, environment, verdict == "valid") for name, environment, verdict, *_ in rows]


class CheckTest(CommandTest):
    def rejected(self, *arguments):
        """The place and the message for each file that weft check rejects, by name."""
        result = self.weft("check", *arguments, status=None)
        messages = dict(re.findall(r"^(.+?\.spv(?:asm)?):(.*)", result.err, re.MULTILINE))
        self.assertEqual((result.returncode, result.out), (int(bool(messages)), ""), result.err)
        return messages

    def assemble(self, name, text):
        self.weft("asm", "-", "-o", name, stdin=text)
        return name
