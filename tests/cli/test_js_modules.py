"""JavaScript modules, and which files the command lets them import."""
import os

from support import MODES, CommandTest


class ModuleTest(CommandTest):
    def run_files(self, files, *options, status=0):
        """The first file is the main one."""
        for name, text in files.items():
            self.write(name, text)
        return self.weft("run", *options, next(iter(files)), status=status)

    def test_every_form_of_import_and_export(self):
        result = self.run_files({
            "main.mjs": """import f, { count, bump as up, "a-b" as ab } from "./lib/a.js"; import * as all from "./lib/b.js";
                           import data from "./data.json" with { type: "json" };
                           up(); print(f.name, count, ab, Object.keys(all), all.a.count, data.x, this, import.meta.url)""",
            "lib/a.js": "export default function () {} export let count = 0; export const bump = () => count++; export { count as 'a-b' }",
            "lib/b.js": "export * from './a.js'; export * as a from '../lib/a.js'; export default class {}",
            "data.json": '\ufeff{"x": 5}\r\n',
        })
        self.assertEqual(result.out, "default 1 1 a,a-b,bump,count,default 1 5 undefined main.mjs\n")

    def test_what_is_a_module(self):
        for name, options in ("A.MJS", []), ("a.js", ["--module"]):
            self.assertEqual(self.run_files({name: "export {}; print(await 1)"}, *options).out, "1\n")
            self.weft("check", *options, name)
        self.assertEqual(self.weft("run", "--kind", "mjs", "-", stdin="import './a.js'").out, "1\n")
        self.assertEqual(self.run_files({"a.cjs": "print(this === globalThis)"}).out, "true\n")

    def test_a_cycle_runs_each_module_once(self):
        result = self.run_files({"main.mjs": "import './b.js'; export function f() { return 1 } export let late = 2; print('main')",
                                 "b.js": "import { f, late } from './main.mjs'; try { late } catch (e) { print(f(), e.name) }"})
        self.assertEqual(result.out, "1 ReferenceError\nmain\n")

    def test_a_module_that_awaits_holds_up_only_its_importers(self):
        result = self.run_files({"main.mjs": "import './slow.js'; import './quick.js'; print('main')", "quick.js": "print('quick')",
                                 "slow.js": "await new Promise(done => setTimeout(done, 1)); print('slow')"})
        self.assertEqual(result.out, "quick\nslow\nmain\n")

    def test_a_script_imports_dynamically(self):
        result = self.run_files({
            "app/s.js": """Promise.allSettled(["./a.js", "./a.js", "./none.js", "./bad.js", "./bad.js"].map(name => import(name)))
                           .then(([a, b, c, d, e]) => print(a.value === b.value, a.value.x, c.status, d.reason === e.reason))""",
            "app/a.js": "export const x = 1", "app/bad.js": "throw new Error"})
        self.assertEqual(result.out, "true 1 rejected true\n")

    def test_hot_code_sees_an_export_change(self):
        files = {"main.mjs": """import { step, grow, twice } from './a.js'; const f = () => twice(step);
                                let sum = 0; for (let i = 0; i < 9000; i++) { sum += f(); if (i == 7999) grow() } print(sum)""",
                 "a.js": "export let step = 1; export function grow() { step = 2 } export const twice = x => 2 * x"}
        for mode in [*MODES, ["--check-gc", "minor"]]:
            self.assertEqual(self.run_files(files, *mode).out, "20000\n")

    def test_errors_name_their_file_and_place(self):
        for main, other, saying in [
            ("\nimport './none.js'", "", "main.mjs:2:8: error: Error: cannot import './none.js': No such file"),
            ("await import('./none.js')", "", "main.mjs:1:7: error: Error: cannot import './none.js': No such file"),
            ("import 'lodash'", "", "cannot import 'lodash': only paths"),
            ("import './'", "", "cannot import"),
            ("import './b.js\\0'", "", "null character"),
            ("import { y } from './b.js'", "export let x", 'main.mjs:1:10: error: SyntaxError: b.js has no export named "y"'),
            ("export { x } from './b.js'", "export { x } from './main.mjs'", "has only a circle of exports"),
            ("import './b.js'", "\nlet let", "b.js:2:5: error: SyntaxError"),
            ("import './b.js'", "await 0;\nnull.x", "b.js:2:6: error: TypeError"),
            ("import './b.js' with { type: 'json' }", "{", "SyntaxError"),
            ("import './b.js' with { type: 'css' }", "", 'of the type "css"'),
            ("import { x } from './b.js'; x = 1", "export let x", "cannot assign to the constant 'x'"),
            ("await new Promise(() => {})", "", "nothing is left to settle"),
        ]:
            with self.subTest(main=main):
                self.assertIn(saying, self.run_files({"main.mjs": main, "b.js": other}, status=1).err)

    def test_a_long_chain_of_imports(self):
        files = {f"m{i}.mjs": f"export {{ x }} from './m{i + 1}.mjs'" for i in range(500)}
        self.assertEqual(self.run_files({"main.mjs": "import { x } from './m0.mjs'; print(x)", **files, "m500.mjs": "export let x = 1"}).out, "1\n")

    def test_only_allowed_folders_are_read(self):
        self.write("app-data/x.js", "print('read')")
        self.write("app/a.js", "")
        os.symlink("../app-data/x.js", self.folder / "app/link.js")
        for specifier in "../app-data/x.js", "./link.js", self.folder / "app-data/x.js":
            with self.subTest(specifier=specifier):
                files = {"app/main.mjs": f"import '{specifier}'"}
                self.assertIn("outside the main file's folder", self.run_files(files, status=1).err)
                for option in "--dir", "--dir-ro":
                    self.assertEqual(self.run_files(files, option, "app-data").out, "read\n")
        self.assertEqual(self.run_files({"app/main.mjs": "import '/data/x.js'"}, "--dir-ro", "app-data::/data").out, "read\n")

    def test_a_pipe_is_no_module(self):
        os.mkfifo(self.folder / "pipe.js")
        self.assertIn("not a file", self.run_files({"main.mjs": "import './pipe.js'"}, status=1).err)

    def test_included_scripts_come_first(self):
        files = {"main.mjs": "print(a, b)", "a.js": "let a = 1", "b.js": "var b = a + 1", "bad.js": "\nnull.x"}
        self.assertEqual(self.run_files(files, "--include", "a.js", "--include", "b.js").out, "1 2\n")
        self.assertIn("bad.js:2:6: error: TypeError", self.run_files(files, "--include", "bad.js", status=1).err)
        self.assertIn("none.js: error", self.run_files(files, "--include", "none.js", status=2).err)

    def test_no_output_replaces_what_is_imported(self):
        files = {"app/a.js": "export default 1", "app/a.json": "1", "app/via.js": "import './a.js'", "far.js": ""}
        for name, text in files.items():
            self.write(name, text)
        os.symlink("app/a.js", self.folder / "link")
        for source, output in [("import './a.js'", "app/a.js"), ("import './via.js'", "link"), ("import '../far.js'", "far.js"),
                               ("import './a.json' with { type: 'json' }", "app/a.json"),
                               ("setTimeout(() => import('./a.js').catch(print))", "app/a.js")]:
            for command in ["explain", "-o"], ["run", "--profile-out"]:
                with self.subTest(source=source, command=command):
                    self.refuses(*command, output, self.write("app/main.mjs", source), status=2, saying="would destroy an input")
                    self.assertEqual({name: (self.folder / name).read_text() for name in files}, files)
