"""Generated programs that change their types print the same in every tier.

WEFT_SEEDS=FIRST-LAST chooses them.
"""
import os
import re

from support import MODES, ROOT, CommandTest

GENERATOR = ROOT / "tests/js_tiers/generate.js"
FIRST, LAST = map(int, os.environ.get("WEFT_SEEDS", "1-24").split("-"))


class TierTest(CommandTest):
    def compare(self, *options, calls, share=1):
        arguments = [GENERATOR, FIRST, FIRST + (LAST - FIRST) // share, calls]
        result = self.weft("run", "--stats", *options, *arguments)
        self.assertEqual(result.out, self.weft("run", "--tier", "quick", *arguments).out)
        self.assertRegex(result.err, r"deopt\.count: [1-9]")

    def test_warmed_up(self):
        self.compare("--threads", "1", calls=900)

    def test_compiled_in_the_background(self):
        self.compare("--threads", "2", calls=1500, share=3)

    def test_compiled_without_a_profile(self):
        self.compare("--tier", "optimized", calls=20, share=2)

    def test_under_stress(self):
        self.compare("--stress", "--verify", calls=40)

    def test_without_specializing(self):
        self.compare("--stress", "--disable", "specialize", calls=20, share=3)

    def test_collecting_at_every_allocation(self):
        self.compare("--stress", "--stress-gc", calls=8, share=12)

    def test_no_barrier_is_missing(self):
        for kind in "minor", "step":
            self.compare("--stress", "--check-gc", kind, calls=8, share=24)

    def test_optimized_code_respects_the_memory_limit(self):
        source = "for (var a = []; ; ) a.push(new Function('n', 'while (n--); return ' + a.length)), a[a.length - 1](9)"
        result = self.refuses("run", "--stats", "--stress", "--max-memory", "4M", self.write("s.js", source),
                              status=1, saying="memory")
        self.assertLess(int(re.search(r"compile\.functions: (\d+)", result.err)[1]), 200)

    def compilations(self, *rounds):
        """For a loop that is invalidated twice a round and then left in peace."""
        source = """class Base { weight(i) { return i & 7; } } class Item extends Base {}
            var item = new Item();
            function total(n) { var s = 0; for (var i = 0; i < n; i++) s = s + item.weight(i) | 0; return s; }
            for (var round = 0; round < %d; round++) {
                for (var j = 0; j < 2000; j++) total(100);
                Item.prototype.weight = function () { return 0; };
                if (total(10)) throw "stale";
                delete Item.prototype.weight;
            }
            for (var j = 0; j < %d; j++) if (total(800) != 2800) throw "wrong";""" % rounds
        result = self.weft("run", "--stats", "--threads", "1", self.write("s.js", source))
        return int(re.search(r"compile\.functions: (\d+)", result.err)[1])

    def test_a_function_that_is_always_invalidated_settles_on_compiled_code(self):
        self.assertEqual(self.compilations(20, 0), self.compilations(60, 0))

    def test_it_is_optimized_again_once_the_program_has_settled(self):
        self.assertGreater(self.compilations(20, 4000), self.compilations(20, 400))

    def report(self, source, *options):
        return self.weft("run", "--stats", "--inline-report", "--threads", "1", *options, self.write("s.js", source)).err

    def test_each_target_of_a_call_is_inlined_behind_a_guard(self):
        report = self.report("""class A { area(x) { return x + 1 } } class B { constructor() { this.b = 1 } size(x) { return x + 2 } }
            B.prototype.area = B.prototype.size;
            const objects = [new A, new B], functions = [function up(x) { return x + 1 }, function down(x) { return x - 1 }];
            function step(i) { return objects[i & 1].area(i) + functions[i & 1](i) }
            for (let i = 0; i < 5000; i++) step(i)""")
        for callee, guard in ("area", "class"), ("size", "class"), ("up", "method"), ("down", "method"):
            self.assertRegex(report, f"inlined {callee} into step at .* behind a {guard} test")

    def test_a_function_whose_hot_path_keeps_changing_is_optimized_for_the_last(self):
        cases = "".join(f"case {n}: return part{n}(i);" for n in range(6))
        parts = "".join(f"function part{n}(i) {{ return i + {n} }}" for n in range(6))
        report = self.report(f"""{parts} function step(mode, i) {{ switch (mode) {{ {cases} }} }}
            for (let mode = 0; mode < 6; mode++) for (let i = 0; i < 2e6; i++) step(mode, i)""")
        self.assertIn("inlined part5 into step", report)

    def test_a_call_that_was_rare_is_inlined_once_it_is_hot(self):
        source = """function mix(x) { return (x ^ x >> 3) + (x ^ x >> 5) + (x ^ x >> 7) + (x ^ x >> 9) + (x ^ x >> 11) | 0 }
            function step(i, often) { return often || i %% 500 == 0 ? mix(i) : i }
            for (let i = 0; i < 3000; i++) step(i, i == 0);
            for (let i = 0; i < %d; i++) step(i, true)"""
        self.assertNotIn("inlined mix into step", self.report(source % 3000))
        self.assertIn("inlined mix into step", self.report(source % 1000000))

    def test_objects_and_closures_that_never_leave_are_not_made(self):
        source = """class Base { constructor(x) { this.x = x } get half() { return this.x / 2 } } class Item extends Base {}
            const adder = n => x => x + n;
            function step(i) { const pair = { item: new Item(i + 0.5), list: [i] }; return adder(pair.list[0])(pair.item.half) }
            for (let i = 0; i < 1000000; i++) step(i)"""
        kept, made = (int(re.search(r"heap\.minor: (\d+)", self.report(source, *options))[1])
                      for options in ([], ["--disable", "scalarize"]))
        self.assertLess(kept * 10, made)

    def test_code_outlives_the_last_instance_of_its_class(self):
        source = """class Job { constructor(n) { Object.assign(this, { n }) } } function size(job) { return job.n }
            function run() { for (let i = 0; i < 5000; i++) size(new Job(i)) }
            for (let round = 0; round < %d; round++) setTimeout(run), setTimeout($262.gc)"""
        few, many = (re.search(r"compile\.functions: (\d+)", self.report(source % rounds, "--test262"))[1] for rounds in (8, 16))
        self.assertEqual(few, many)

    def test_a_call_into_another_realm_runs_there(self):
        source = """const other = $262.createRealm();
            const [list, Box, steps] = other.evalScript("[() => [], class { x = {} }, function* () { yield [] }]");
            const call = f => f(), local = () => [];
            let foreign = 0;
            for (let i = 0; i < 3000; i++) {
                for (const each of [list(), call(i % 2 ? list : local), call(() => []), new Box().x, ...steps()])
                    foreign += each instanceof other.global.Object;
                try { Box() } catch (e) { foreign += e instanceof other.global.TypeError && [] instanceof Array }
            }
            print(foreign)"""
        for mode in MODES:
            self.assertEqual(self.weft("run", "--test262", *mode, self.write("s.js", source)).out, "13500\n")
