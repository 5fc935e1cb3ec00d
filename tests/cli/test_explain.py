"""`weft explain`, and the machine code of `weft dis`."""
import html
import os
import re
import shutil
import subprocess
import unittest
from html.parser import HTMLParser

from support import IS_ARM, PATIENCE, ROOT, CommandTest, needs_plain_build, needs_real_cpu

MODULE = """(module (memory 1)
    (type $step (func (param i32) (result i32)))
    (table funcref (elem $usual $rare))
    (func $usual (type $step) (i32.mul (local.get 0) (i32.const 1234567)))
    (func $rare (type $step) (i32.load (i32.and (local.get 0) (i32.const 255))))
    (func $work (param i32 i32) (result i32)
        (call_indirect (type $step) (i32.add (local.get 0) (local.get 1)) (i32.lt_u (local.get 1) (i32.const 4))))
    (func $drive (export "drive") (param i32) (result i32) (local i32)
        (loop (local.set 1 (call $work (local.get 1) (local.get 0)))
              (br_if 0 (local.tee 0 (i32.sub (local.get 0) (i32.const 1)))))
        (i32.const 7))
    (func $fall (export "fall") unreachable))"""
SCRIPT = """const round = { radius: 2, area() { return 3 * this.radius; } };
const square = { side: 2, area() { return this.side * this.side; } };
function sum(shape) { let total = 0; for (let i = 0; i < 50000; i++) total += shape.area(); return total; }
print(sum(round), sum(square));
square.side = 0.5;
print(sum(square));
"""
HOSTILE = """</pre></svg><script>alert(1)</script>"'&amp;\\N--><img src=x>\x1b[2J"""


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.source = path.read_text()
        self.tags = []
        self.feed(self.source)
        self.sections = {html.unescape(re.search("<h2>(.*?)</h2>", part)[1]): html.unescape(re.sub("<.*?>", " ", part))
                         for part in reversed(self.source.split("<section id=f")[1:])}

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))


class ExplainTest(CommandTest):
    def explain(self, *arguments, **options):
        self.result = self.weft("explain", "-o", "page.html", *arguments, **options)
        return Page(self.folder / "page.html")

    def hostile_ir(self):
        name = '@"' + "".join(f"\\{byte:02x}" for byte in HOSTILE.encode()) + '"'
        return self.write("<b>.weft", f"function {name}() -> i32 {{\n return i32 1\n}}\n"
                                      f"function @main() -> i32 {{\n %x = call {name}() ; {HOSTILE}\n return %x\n}}\n")


class Explain(ExplainTest):
    def test_it_runs_the_program_and_shows_each_part(self):
        page = self.explain("--tier=optimized", "--disable=inline", "--invoke", "drive", self.wat(MODULE), 1000)
        self.assertEqual((self.result.out, self.result.err), ("7\n", ""))
        self.assertEqual(set(page.sections), {"drive", "work", "usual", "rare"})
        self.assertEqual(page.source.count("<svg"), 4)
        for words in "the code alone", "build", "promote", "before layout", "after layout", "call @work", "[@work]":
            self.assertIn(words, page.sections["drive"])
        self.assertRegex(page.sections["usual"], r"movz w\d+, #0xd687" if IS_ARM else r"imul \w+, \w+, 0x12d687")
        self.assertGreater(len(set(re.findall(r'<path fill="(#\w+)"', page.source))), 1)

    def test_the_inlining_tree_with_its_guard_and_failures(self):
        page = self.explain("--threads=1", "--invoke", "drive", self.wat(MODULE), 1_000_000)
        self.assertRegex(page.sections["drive"], r"work +inlined: [^\n]* 0x\w+ *\n +usual +method test +3 +inlined: ")
        self.assertIn("estimated from counted branches", page.sections["drive"])

    def test_a_deoptimization_is_shown_once_and_only_in_the_code_that_has_its_place(self):
        page = self.explain("--threads=1", "--disable=inline", self.write("shapes.js", SCRIPT))
        self.assertEqual(self.result.out, "300000 200000\n12500\n")
        summary, *sections = page.source.split("<section id=f")
        places = re.findall(r"<td>(\w+)<td><span class=place>(.*?)<", summary)
        self.assertEqual(len(places), len(set(places)))
        lines = {(re.search(r"starts at <span class=place>(\d+)", section)[1],
                  *re.findall(r"× in area at <span class=place>(\d+)", section)[:1])
                 for section in sections if "<h2>area<" in section}
        self.assertEqual(lines, {("1",), ("2", "2")})
        self.assertIn("<small>loop entry</small>", summary)
        self.assertEqual(set(re.findall(r"<span>area <small>(\d+):", summary)), {"1", "2"})

    def test_the_hottest_code_comes_first(self):
        page = self.explain("--tier=quick", "--invoke", "drive", self.wat(MODULE), 30_000_000)
        self.assertEqual(re.findall("<h2>(.*?)</h2>", page.source)[-1], "rare")
        self.assertIn("<mark>", page.source)

    def test_the_cache_does_not_hide_the_work(self):
        self.weft("compile", self.wat(MODULE))
        self.assertIn("drive", self.explain("--invoke", "drive", "module.wasm", 9).sections)

    def test_one_function(self):
        page = self.explain("--function", "work", "--invoke", "drive", self.wat(MODULE), 9)
        self.assertEqual(list(page.sections), ["work"])
        self.explain("--function", "wrok", "--invoke", "drive", "module.wasm", 9)
        self.assertIn("warning: no function 'wrok' was compiled", self.result.err)

    def test_a_trap_in_ir_text_is_reported_as_run_does(self):
        self.explain(self.write("a.weft", "function @main() {\n trap 1\n}\n"), status=134)
        self.assertEqual(self.result.err, self.weft("run", "a.weft", status=134).err)

    def test_a_trap_keeps_its_status_and_gets_a_page(self):
        self.assertIn("trap: unreachable", self.explain("--invoke", "fall", self.wat(MODULE), status=134).source)

    def test_a_refused_program_gets_none(self):
        self.weft("explain", "-o", "page.html", self.write("cut.wasm", b"\0asm\1"), status=1)
        self.assertFalse((self.folder / "page.html").exists())
        self.refuses("explain", "cut.wasm", status=2, saying="-o OUT is missing")

    @needs_real_cpu
    def test_without_graphviz_the_rest_is_there(self):
        page = self.explain("--invoke", "drive", self.wat(MODULE), 9, env={**os.environ, "PATH": str(self.folder)})
        self.assertIn("warning: cannot run Graphviz's dot", self.result.err)
        self.assertIn("Machine code", page.sections["drive"])

    def test_names_stay_text_and_nothing_is_loaded(self):
        page = self.explain("--tier=optimized", "--disable=inline", self.hostile_ir())
        self.assertIn(HOSTILE.replace("\x1b", "\\x1b"), page.sections)
        self.assertNotIn("\x1b", page.source)
        self.assertNotIn("://", page.source)
        for tag, attributes in page.tags:
            self.assertNotIn(tag, {"script", "img"})
            for name, value in attributes.items():
                self.assertRegex(value if name.endswith(("href", "src")) else "#", "^(#|data:,$)")

    def test_a_large_graph_has_a_box_for_each_straight_run_of_checks(self):
        runs = ["".join(f"(if (i32.load (i32.const {4 * index})) (then unreachable))" for index in range(first, first + 45))
                for first in (0, 45)]
        text = f'(module (memory 1) (func (export "pick") (param i32) (if (local.get 0) (then {runs[0]}) (else {runs[1]}))))'
        page = self.explain("--tier=optimized", "--invoke", "pick", self.write("pick.wat", text), 1)
        boxes = [1 + int(more or 0) for more in re.findall(r">b\d+(?: \+(\d+))?[^<]*×", page.source)]
        self.assertIn(len(boxes), range(3, 8))
        self.assertGreater(sum(boxes), 80)
        self.assertGreaterEqual(page.source.count('class="edge"'), len(boxes) - 1)

    def test_a_huge_function_is_cut(self):
        subprocess.run([ROOT / "bench/wasm-shapes.py", "ifs", "3000", "-o", self.folder / "huge.wasm"], check=True)
        page = self.explain("--tier=optimized", "--invoke", "run", "huge.wasm", 1)
        self.assertIn("are left out", page.source)
        self.assertLess(len(page.source), 1_000_000)


@needs_plain_build
@needs_real_cpu
@unittest.skipUnless(shutil.which("chromium"), "no chromium on PATH; `scripts/setup browser` installs it")
class Browser(ExplainTest):
    def load(self, name):
        """The document, and what the console said."""
        result = subprocess.run(
            ["chromium", "--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync",
             "--disable-background-networking", "--disable-component-update", f"--user-data-dir={self.folder}/user",
             *["--no-sandbox"] * (os.geteuid() == 0), "--enable-logging=stderr", "--dump-dom",
             (self.folder / name).as_uri()], capture_output=True, text=True, timeout=PATIENCE, check=True)
        return result.stdout, [line for line in result.stderr.splitlines() if ":CONSOLE" in line]

    def test_the_page_loads_with_a_silent_console(self):
        page = self.explain("--tier=optimized", self.hostile_ir())
        document, console = self.load("page.html")
        self.assertEqual((document.count("<svg"), console), (len(page.sections), []))

        _, console = self.load(self.write("altered.html", page.source.replace("<main>", "<main><script>0</script>")))
        self.assertIn("Content Security Policy", console[0])


class Disassembly(ExplainTest):
    def test_every_function_with_callees_blocks_and_places(self):
        text = self.weft("dis", "--disable=inline", self.wat(MODULE)).out
        self.assertCountEqual(re.findall(r"^@(\w+): ; optimized", text, re.MULTILINE), ["usual", "rare", "work", "drive", "fall"])
        self.assertRegex(text, r"(call|adrp x16,) \[@work\] +; 0x[0-9a-f]+\n")
        self.assertRegex(text, r"; 0x\w+, may trap\n")
        for label in re.findall(r" j\w+ (b[\d.]+)", text):
            self.assertIn(f"\n{label}:\n", text)
        self.assertNotIn("(bad)", text)

    def test_one_function_in_another_tier_to_a_file(self):
        self.weft("dis", self.wat(MODULE), "--tier=quick", "--function=work", "-o", "out")
        self.assertEqual(re.findall(r"^@.*,", (self.folder / "out").read_text(), re.MULTILINE), ["@work: ; quick,"])
        self.refuses("dis", "module.wasm", "--function=none", status=2, saying="has no function 'none'")

    def test_ir_text_with_jump_tables_and_hostile_names(self):
        cases = "abcdefgh"
        self.write("table.weft", f"function @f(%n: i32) -> i32 {{\n switch %n, [{', '.join(cases)}], a\n" +
                   "".join(f"{case}:\n return i32 {ord(case)}\n" for case in cases) + "}\n")
        self.assertRegex(self.weft("dis", "table.weft").out, r"\ndata:\n(.*\n)*.* dq " + ("0x" if IS_ARM else r"b\d"))
        self.assertNotIn("\x1b", self.weft("dis", self.hostile_ir()).out)
