"""No built-in escapes the limits on depth, time and memory."""
import subprocess

from support import IS_EMULATED, IS_SANITIZED, ROOT, WEFT, CommandTest

NESTED = "var deep = []; for (var i = 0; i < 300000; i++) deep = [deep];"
TOO_DEEP = {
    "json_parse": "JSON.parse('['.repeat(1e6))",
    "json_parse_objects": "JSON.parse('{\"a\":'.repeat(1e6))",
    "json_revive": "JSON.parse('[1,2]', function (k, v) { this[1] = [1, 2]; return v })",
    "json_stringify": NESTED + "JSON.stringify(deep)",
    "to_json": "JSON.stringify({ toJSON() { return [this] } })",
    "join": NESTED + "String(deep)",
    "error_text": "var e = new Error(); e.message = e; String(e)",
    "regexp_text": "var r = { toString: RegExp.prototype.toString }; r.source = r; String(r)",
    "callback": "(function f() { [1].forEach(f) })()",
    "comparator": "(function f() { [1, 2].sort(f) })()",
    "replacer": "(function f() { 'a'.replace(/a/, f) })()",
    **{f"proxy_{name}": "var p = isNaN; for (var i = 0; i < 5e5; i++) p = new Proxy(p, {});" + action
       for name, action in {"get": "p.a", "set": "p.a = 1", "has": "'a' in p", "call": "p()", "keys": "Object.keys(p)",
                            "prototype": "p instanceof Map", "extensible": "Object.isExtensible(p)"}.items()},
    "clone": NESTED + "structuredClone(deep)",
    "helpers": "var it = [1].values(); for (var i = 0; i < 3e5; i++) it = it.drop(0); it.next()",
    "getter": "({ get a() { return this.a } }).a",
    "conversion": "+{ valueOf() { return +this } }",
    "apply": "var a = [Function.apply]; a[1] = a; Function.apply.apply(Function.apply, a)",
    "iterator": "new Set({ [Symbol.iterator]() { return new Set(this) } })",
    "eval": "var s = 'eval(s)'; eval(s)",
    "parentheses": "eval('('.repeat(1e6) + '1' + ')'.repeat(1e6))",
    "functions": "new Function('function f() {'.repeat(1e5) + '}'.repeat(1e5))",
}

HUGE = "({ length: 9007199254740991 })"
ENDLESS = {
    "backtracking": "/(a*)*[bc]/.test('a'.repeat(99))",
    "searching": "/a*[bc]/.test('a'.repeat(1e7))",
    "compiling": "new RegExp('[\\\\0-\\\\u{1e900}]'.repeat(18000), 'iu'); for (;;);",
    "bigint_power": "3n ** 300000000n",
    "bigint_division": "((1n << 400000000n) - 1n) / ((1n << 200000000n) - 3n)",
    "bigint_to_text": "String(1n << 100000000n)",
    "bigint_from_text": "BigInt('7'.repeat(3e7))",
    "wait": "Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0)",
    "drop": "Iterator.from({ next: Object }).drop(Infinity).next()",
    "exec": "'a'.match(Object.assign(/a/g, { exec: Array.of.bind(0, 'a') }))",
    "splitting": "'a'.repeat(99).split(/(a|aa)+$[bc]/)",
    **{method: f"[].{method}.call({HUGE}, isNaN)"
       for method in ["indexOf", "lastIndexOf", "includes", "forEach", "reduceRight", "reverse", "shift", "sort"]},
    "join": f"[].join.call({HUGE}, '')",
    "copy_within": f"[].copyWithin.call({HUGE}, 0, 1)",
    "concat": "Array(4e9).concat()",
    "set": "var s = new Set([0]); s.forEach(function (x) { s.delete(x); s.add(x + 1) })",
    "iterable": "new Set({ [Symbol.iterator]: () => ({ next: Object }) })",
}

GREEDY = {
    "string": "var s = 'ab'; for (;;) (s += s).charAt(1)",
    "repeat": "'ab'.repeat(4e8).charAt(1)",
    "join": "Array(1e5).join('x'.repeat(9000))",
    "replace": "'a'.repeat(3e4).replace(/a/g, \"$`$'\")",
    "split": "'a'.repeat(2e7).split('')",
    "case": "'\\u0390'.repeat(8e6).toUpperCase()",
    "normalize": "'\\ufdfa'.repeat(3e6).normalize('NFKD')",
    "json": "var a = ['x'.repeat(999)]; for (var i = 0; i < 30; i++) a = [a, a]; JSON.stringify(a)",
    "buffer": "new Uint8Array(1e9).fill(1)",
    "bigint": "1n << 1000000000n",
    "bigints": "for (var a = [], n = 1n << 1000000n; ; ) a.push(n++)",
    "resize": "new ArrayBuffer(0, { maxByteLength: 1e9 }).resize(1e9)",
    "buffers": "for (var a = []; ; ) a.push(new Uint8Array(1e5).fill(1))",
    "array": "for (var a = []; ; ) a.push(1)",
    "map": "for (var m = new Map(), i = 0; ; i++) m.set(i, i)",
    "keys": "for (var o = {}, i = 0; ; i++) o['k' + i] = i",
    "backtracking": "/^(a|ab|b)*$/.test('ab'.repeat(5e6))",
    "pattern": "new RegExp('(a|b)'.repeat(5e4))",
    "classes": "new RegExp('\\\\p{L}'.repeat(5e4), 'u')",
    "source": "eval('[' + 'a+b,'.repeat(4e6) + ']')",
}
MEMORY_LIMIT = 32 << 20


class LimitTest(CommandTest):
    def guarded(self, source):
        return self.write("script.js", f"try {{ {source} }} catch (e) {{ print(e.name) }} finally {{ print('finally') }}")

    def test_no_built_in_reaches_what_its_arguments_take_away(self):
        functions, attacks = map(int, self.weft("run", "--test262", ROOT / "tests/js/hostile.js", "1").out.split())
        self.assertGreater(functions, 400)
        self.assertGreater(attacks, 3000)

    def test_deleted_elements_take_no_room(self):
        for empty in "{}", "[]":
            source = (f"var a = {empty}, b = {empty}; for (var i = 0; i < 1e6; i++) {{"
                      "a[i] = b[i] = i; delete a[i - 10]; delete b[i - 3] } print(Object.keys(a).length, Object.values(b))")
            self.assertEqual(self.weft("run", "--max-memory", "4M", self.write("s.js", source)).out,
                             "10 999997,999998,999999\n")

    def check_depth(self, source):
        self.assertEqual(self.weft("run", self.guarded(source)).out, "RangeError\nfinally\n")

    def check_time(self, source):
        self.assertEqual(self.weft("run", "--timeout", "0.05", self.guarded(source), status=124).out, "")

    def check_memory(self, source):
        command = ["time", "-f", "%M", WEFT, "run", "--max-memory", str(MEMORY_LIMIT), self.guarded(source)]
        result = subprocess.run(command, cwd=self.folder, capture_output=True, text=True)
        self.assertEqual((result.returncode, result.stdout), (1, ""), result.stderr)
        self.assertIn("memory", result.stderr)
        if not (IS_SANITIZED or IS_EMULATED):
            self.assertLess(int(result.stderr.split()[-1]) << 10, 3 * MEMORY_LIMIT)


for limit, sources in {"depth": TOO_DEEP, "time": ENDLESS, "memory": GREEDY}.items():
    for name, source in sources.items():
        setattr(LimitTest, f"test_{limit}_{name}",
                lambda self, limit=limit, source=source: getattr(self, f"check_{limit}")(source))
