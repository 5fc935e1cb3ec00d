"""The commands on IR text."""
from support import ROOT, TIERS, CommandTest

SUBJECT = ROOT / "tests/tools/subject.weft"
DIVIDE = """function @divide(%a: i64, %b: i64) -> i64, i64 {
    %quotient = div_s %a, %b
    %rest = rem_s %a, %b
    return %quotient, %rest
}
"""


class Commands(CommandTest):
    def test_a_function_takes_negative_arguments_and_prints_each_result(self):
        self.write("a.weft", DIVIDE)
        for tier in TIERS:
            self.assertEqual(self.weft("run", "--tier", tier, "--invoke", "divide", "a.weft", -7, 2).out, "-3\n-1\n")

    def test_a_file_may_be_saved_by_any_editor_or_come_from_a_pipe(self):
        self.write("A.WEFT", "\ufeff" + DIVIDE.replace("\n", "\r\n").replace("    ", "\t").rstrip())
        self.assertEqual(self.weft("run", "--invoke=divide", "A.WEFT", 7, 2).out, "3\n1\n")
        self.assertEqual(self.weft("run", "--invoke=divide", "--kind=weft", "-", 7, 2, stdin=DIVIDE).out, "3\n1\n")

    def test_every_line_end_ends_a_comment_and_counts_as_a_line(self):
        text = "; divides\n\n" + DIVIDE
        clean = self.weft("opt", self.write("a.weft", text), "-o", "-").out
        self.assertIn("div_s", clean)
        for end in "\r", "\r\n":
            self.write("a.weft", text.replace("\n", end))
            self.assertEqual(self.weft("opt", "a.weft", "-o", "-").out, clean)
            self.refuses("run", "--invoke=divide", "a.weft", 1, 0, status=134, saying="at line 4\n")

    def test_no_setting_changes_a_result(self):
        expected = self.weft("run", SUBJECT, 27).out
        settings = [f"--disable={name}" for name in self.weft("--list-passes").out.split()]
        for setting in [*settings, "--layout=exile", "--layout=source"]:
            self.assertEqual(self.weft("run", "--tier=optimized", "--verify", setting, SUBJECT, 27).out, expected, setting)

    def test_c_functions_are_found_in_the_c_library(self):
        text = "function @main(%x: f64) -> f64 {\n%y: f64 = call_c symbol @cbrt(%x)\nreturn %y\n}"
        self.assertEqual(self.weft("run", self.write("a.weft", text), 8).out, "2\n")
        self.write("a.weft", text.replace("cbrt", "no_such_function"))
        self.refuses("run", "a.weft", 8, status=1, saying="@no_such_function")
        self.weft("compile", "a.weft")

    def test_a_trap_shows_its_line(self):
        result = self.refuses("run", "--invoke=divide", self.write("a.weft", DIVIDE), 1, 0, status=134,
                              saying="integer divide by zero")
        self.assertIn("#0 divide at line 2\n", result.err)

    def test_endless_recursion_traps_and_an_endless_loop_times_out(self):
        self.write("a.weft", "function @main() {\ncall @main()\nreturn\n}\nfunction @spin() {\njump a\na:\njump a\n}")
        self.refuses("run", "a.weft", status=134, saying="call stack exhausted")
        self.refuses("run", "--invoke=spin", "--timeout=0.1", "a.weft", status=124, saying="timeout")

    def test_values_that_wait_across_one_loop_each_share_their_place_in_the_frame(self):
        lines = ["function @main(%depth: i64) -> i64 {", "%c = context", "jump start0"]
        for n in range(500):
            lines += [f"start{n}:", f"%waits{n}: i64 = load %c, offset 8", f"jump loop{n}(i64 0)", f"loop{n}(%i{n}: i64):"]
            for k in range(4):
                lines += [f"%seen{n}_{k}: i64 = load %c, offset {16 + 8 * k}", f"%less{n}_{k} = lt_u %seen{n}_{k}, %i{n}",
                          f"branch %less{n}_{k}, then{n}_{k}, join{n}_{k}", f"then{n}_{k}:",
                          f"store %c, %i{n}, offset {16 + 8 * k}", f"jump join{n}_{k}", f"join{n}_{k}:"]
            lines += [f"%next{n} = add %i{n}, i64 1", f"%again{n} = lt_u %next{n}, %seen{n}_3",
                      f"branch %again{n}, back{n}, end{n}", f"back{n}:", f"jump loop{n}(%next{n})",
                      f"end{n}:", f"%sum{n} = add %waits{n}, %next{n}", f"store %c, %sum{n}, offset 8", f"jump start{n + 1}"]
        lines += ["start500:", "%is_last = eq %depth, i64 1", "branch %is_last, done, deeper", "deeper:",
                  "%rest = sub %depth, i64 1", "%ignored = call @main(%rest)", "jump done", "done:",
                  "%total: i64 = load %c, offset 8", "return %total", "}"]
        self.write("a.weft", "\n".join(lines))
        self.assertEqual(self.weft("run", "--verify", "--tier=optimized", "a.weft", 10_000).out, "5000000\n")

    def test_a_wrong_name_or_argument_is_a_mistake_in_the_command_line(self):
        self.write("a.weft", DIVIDE)
        self.refuses("run", "a.weft", status=2, saying="--invoke")
        self.refuses("run", "--invoke=divid", "a.weft", status=2, saying="did you mean 'divide'")
        self.refuses("run", "--invoke=divide", "a.weft", 1, status=2, saying="divide")
        self.refuses("opt", "a.weft", "--pass=hoists", "-o", "-", status=2, saying="did you mean 'hoist'")

    def test_every_command_places_a_mistake_and_writes_nothing(self):
        self.write("a.weft", DIVIDE.replace("rem_s %a", "rem_s %c"))
        for words in (["check"], ["run"], ["compile"], ["opt", "-o", "out"], ["fuzz", "--seed=1", "-o", "out"]):
            self.refuses(*words, "a.weft", status=1, saying="a.weft:3:")
        self.assertFalse((self.folder / "out").exists())

    def test_compile_counts_every_function_and_runs_none(self):
        result = self.weft("compile", "--stats", SUBJECT)
        self.assertEqual(result.out, "")
        self.assertIn("compile.functions: 4\n", result.err)

    def test_optimized_text_runs_the_same(self):
        self.weft("opt", SUBJECT, "-o", "out.weft")
        self.assertEqual(self.weft("run", "out.weft", 27).out, self.weft("run", SUBJECT, 27).out)
