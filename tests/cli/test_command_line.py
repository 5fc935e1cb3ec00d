"""The frame of the command: help, mistakes on the line, and files that cannot be used."""
import re

from support import CommandTest


class Help(CommandTest):
    def test_version(self):
        self.assertRegex(self.weft("--version").out, r"^weft \d+\.\d+\.\d+\n$")
        self.assertEqual(self.weft("run", "--version").out, self.weft("--version").out)

    def test_help_on_help(self):
        self.assertEqual(self.weft("help", "help").out, self.weft("--help").out)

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
            "run --time 1 x": "unknown option '--time'; did you mean '--timeout'?",
            "opt x --pas=a": "unknown option '--pas'; did you mean '--pass'?",
            "run --tim": "unknown option '--tim'; did you mean '--timeout'?",
            "run --ver x": "unknown option '--ver'; did you mean '--verify'?",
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

    def test_no_output_of_another_kind_replaces_the_input(self):
        sources = {"a.js": "print(1)", "a.weft": "function @main() {\n return\n}\n", "a.spvasm": "OpCapability Shader"}
        for name, text in sources.items():
            self.write(name, text)
        (self.folder / "link").symlink_to("a.js")
        for line in ["explain -o a.js a.js", "run --profile-out link a.js", "dis a.weft -o ./a.weft",
                     "fuzz a.weft --seed 1 --record a.weft -o b.weft",
                     "run --buffer 0:0=a.js --save 0:0=a.spvasm a.spvasm"]:
            with self.subTest(line):
                self.refuses(*line.split(), status=2, saying="would destroy the input")
        with open(self.folder / "a.js") as script:
            self.refuses("explain", "--kind=js", "-o", "a.js", "-", stdin=script, status=2, saying="would destroy the input")
        self.refuses("fuzz", "a.weft", "--seed=1", "--record=new", "-o", "new", status=2, saying="name the same file")
        self.assertEqual({name: (self.folder / name).read_text() for name in sources}, sources)

    def test_no_output_replaces_what_a_program_or_an_option_reads(self):
        self.write("a.js", "print(1)")
        self.write("a.weft", "function @main() {\nreturn\n}\n")
        for line in ["explain -o data a.js", "run --profile-out data a.js", "fuzz a.weft --replay - -o data",
                     "run --profile-in - --profile-out other a.js other", "explain -o other a.js other"]:
            with self.subTest(line), open(self.folder / self.write("data", "# kept")) as data:
                self.write("other", "kept")
                self.weft(*line.split(), stdin=data, status=2)
                self.assertEqual([(self.folder / name).read_text() for name in ("data", "other")], ["# kept", "kept"])

    def test_an_output_that_is_a_standard_stream_is_added_to_it(self):
        self.write("a.js", "print(1)")
        with open(self.folder / self.write("log", "before\n"), "a") as log:
            self.weft("run", "--profile-out", "log", "a.js", stdout=log)
        self.assertRegex((self.folder / "log").read_text(), "^before\n1\nweft-profile")

    def test_an_unwritable_profile_hides_no_other_failure(self):
        for source, status, words in ("throw 7", 1, "uncaught exception: 7"), ("", 2, ""):
            result = self.refuses("run", "--profile-out", "no/such", self.write("a.js", source), status=status, saying=words)
            self.assertIn("cannot write no/such", result.err)

    def test_past_the_size_limit(self):
        with open(self.folder / "huge.wasm", "wb") as huge:
            huge.truncate(2**30 + 1)
        self.refuses("check", "huge.wasm", status=1, saying="limit of 1 GiB")

    def test_check_goes_on_after_a_failure_and_gives_the_worst_status(self):
        result = self.weft("check", "no.wasm", self.write("a.wat", "("), status=2)
        self.assertEqual([line.split(":")[0] for line in result.err.splitlines()], ["no.wasm", "a.wat"])
