"""The frame of the command: help, mistakes on the line, and files that cannot be used."""
import re

from support import CommandTest


class Help(CommandTest):
    def test_version(self):
        self.assertRegex(self.weft("--version").out, r"^weft \d+\.\d+\.\d+\n$")

    def test_every_command_has_help_with_an_example(self):
        commands = re.findall(r"^  ([a-z]+) ", self.weft("--help").out, re.MULTILINE)
        self.assertLessEqual({"run", "compile", "check", "opt"}, set(commands))
        for command in commands:
            text = self.weft(command, "--help").out
            self.assertIn(f"usage: weft {command} ", text)
            self.assertIn(f"example:\n  weft {command} ", text)
            self.assertEqual(self.weft("help", command).out, text)

    def test_output_that_cannot_be_written(self):
        with open("/dev/full", "wb") as full:
            self.refuses("--help", stdout=full, status=2, saying="No space left")


class Mistakes(CommandTest):
    def test_each_is_named(self):
        for line, words in {
            "": "a command is missing",
            "rnu x": "unknown command 'rnu'; did you mean 'run'?",
            "--verison": "did you mean '--version'?",
            "zzzzzzzzzz": "unknown command 'zzzzzzzzzz'\n",
            "run": "FILE is missing",
            "opt x --pas5=a": "unknown option '--pas5'; did you mean '--pass'?",
            "opt x -z": "unknown option '-z'",
            "opt x --pass": "--pass needs a value",
            "opt x": "-o OUT is missing",
            "opt x y -o z": "'y' is a second",
            "run --help=1": "--help takes no value",
            "check --pass a x": "--pass is not an option of 'check'",
        }.items():
            with self.subTest(line):
                self.refuses(*line.split(), status=2, saying=words)


class Files(CommandTest):
    def test_missing(self):
        self.refuses("check", "no.wasm", status=2, saying="no.wasm: error: cannot read the file: No such")

    def test_folder(self):
        self.refuses("run", ".", status=2, saying="Is a directory")

    def test_past_the_size_limit(self):
        with open(self.folder / "huge.wasm", "wb") as huge:
            huge.truncate(2**30 + 1)
        self.refuses("check", "huge.wasm", status=1, saying="limit of 1 GiB")

    def test_webassembly_text_is_told_of_wat2wasm(self):
        for name in "a.wat", "A.WAT":
            self.refuses("run", self.write(name, "(module)"), status=1, saying="wat2wasm")

    def test_check_goes_on_after_a_failure_and_gives_the_worst_status(self):
        result = self.weft("check", "no.wasm", self.write("a.wat", ""), status=2)
        self.assertEqual([line.split(":")[0] for line in result.err.splitlines()], ["no.wasm", "a.wat"])
