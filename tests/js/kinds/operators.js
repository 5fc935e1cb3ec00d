// Optional chains, ??, **, logical assignment, separators and BigInt, first cold and then as surprises.
const o = { a: { b: 1, f() { return this.b; } }, n: null }, none = undefined;
let log = [];
const seen = (value) => (log.push(value), value);
show(
  () => [o?.a.b, none?.a.b.c, o.n?.[seen("key")], o.a.f?.(), o.a.g?.(seen("argument")), (o?.a.f)(), log],
  () => (none?.a).b, () => [delete none?.a, delete o?.n, "n" in o], () => true?.5:1,
  () => [0 ?? 1, "" ?? 1, null ?? undefined ?? 2, (null || undefined) ?? 3],
  () => [2 ** 3 ** 2, (-2) ** 3, 2 ** -1, 1 ** Infinity, (-8) ** (1 / 3), "3" ** "2"],
  () => { let a = 0, b = 1, c = null, f; a ||= 5; b &&= 6; c ??= 7; f ??= () => 0; return [a, b, c, f.name]; },
  () => { const fixed = 1; fixed ||= 2; return fixed; }, () => { const fixed = 0; fixed ||= 2; },
  () => { log = []; const t = { get x() { return seen(1); }, set x(v) { seen("set"); } }; t.x ||= 2; t.x &&= 2; return log; },
  () => [1_000_000, 0xff_ff, 0b1_0, 1_0.2_5e1_0, String(1_0n)],
  () => ["1_", "1__0", "0_1", "1._5", "1e_5", "01n", "1.5n", "1e3n"].map((text) => outcome(() => eval(text))),
  () => [7n / 2n, -7n % 2n, 2n ** 70n, ~5n, 1n << 70n >> 68n, 6n & -3n, 0xffn | 256n].map(String),
  () => { let n = 9007199254740993n; return [n++, ++n, --n, -n, typeof n].map(String); },
  () => [1n < 2, 2n > "1", 1n == 1, 1n === 1, 10n ** 20n === 10n ** 20n, !0n, !1n, "" + 1n, `${2n}`],
  () => 1n + 1, () => +1n, () => 1n >>> 0n, () => 1n / 0n,
  () => { switch (2n ** 65n) { case 2 ** 65: return "number"; case 2n ** 65n: return "bigint"; } },
  () => { with ({ hidden: 1, shown: 2, [Symbol.unscopables]: { hidden: true } }) return [typeof hidden, shown]; },
);
const big = [[3n, 3n], [0n, 0n], [2n ** 70n, 2n ** 70n], [1n, 1]];
for (const body of ["return a === b", "return a == b", "return a < b", "return a ? 1 : 0", "return a * b", "return ~a",
                    "return ++a", "return -a", "return a & b", "return typeof a === 'bigint'", "return `${a}`"]) {
  surprise(body, [1, 2], big);
  surprise(body, [{}, "x"], big);
}
surprise("return a === b", [5n, 6n], [[5n, 5n], [5, 5], ["a", "a"]]);
surprise("return a ** b", [2, 3], [[2, 31], [2, -1], [-0, 1], [0.5, 2], [-1, Infinity], ["2", 2], [2n, 3n]]);
surprise("return a?.x.y ?? b", [{ x: { y: 1 } }, 2], [[null, 3], [{ x: {} }, 4], [{}, 5], [0, 6]]);
surprise("return a.f?.(b)", [{ f: (x) => x }, 2], [[{}, 3], [{ f: 1 }, 4]]);
surprise("const { length } = a; return length", ["abc"], [["abcd"], [[1]], [{ length: 7 }], [new Int8Array(2)], [5]]);
