// Spread, rest, Object.assign and their kin, made hot on plain objects.
const symbol = Symbol("s");
class Secret { #hidden = 1; shown = 2; }
const without = (object, key) => (delete object[key], object);
const rare = [
  { b: 1, a: 2 }, { a: 1, b: 2, 0: "index" }, Object.assign({ a: 1, b: 2 }, [7]), Object.freeze({ a: 1, b: 2 }),
  Object.preventExtensions({ a: 1, b: 2 }), { get a() { delete this.b; return 3; }, b: 4 }, { [symbol]: 1, a: 2 },
  Object.defineProperty({ a: 1 }, "b", { value: 2 }), Object.create({ a: 1 }), new Secret(), without({ z: 0, a: 1 }, "z"),
  JSON.parse('{"__proto__": {"x": 1}}'), new Proxy({ a: 1 }, {}), [1, , 2], "ab", 5, null, undefined,
].slice(0, many(1000)).map((value) => [value, 6]);
const describe = "return Reflect.ownKeys(r).map((k) => String(k) + ':' + Object.values(Object.getOwnPropertyDescriptor(r, k))).join(' ')";
const usual = [{ a: 1, b: 2 }, 5];
for (const made of ["{ ...a }", "{ ...a, b }", "{ ...a, c: b }", "{ c: b, ...a }", "{ ...a, ...{ b, d: 1 } }",
  "{ get a() { return 0; }, ...a }", "{ ...a, [b]: b, [b & 1 ? 'a' : 'e']: 0 }", "Object.assign({}, a)",
  "Object.assign({ b: 0 }, a, { c: b })", "Object.assign({ set a(v) { this.seen = v; } }, a).seen ?? {}",
  "Object.assign(Object.create(Object.freeze({ z: 1, 0: 1 })), a)", "(({ a: _, ...rest }) => rest)(a)"])
  surprise(`const r = Object(${made}); if (b === 5) return; r.more = 1; ${describe}`, usual, rare);
for (const list of ["keys", "values", "entries"]) surprise(`return Object.${list}(a)`, usual, rare);

const lists = [[], [1, , 3], "ab", new Set([1]), Object.freeze([4]), 7].slice(0, many(1000)).map((value) => [value, 6]);
for (const made of ["[...a, b]", "[b, ...a, , b]", "((x, ...rest) => [x, rest])(...a)", "((...all) => all)(b, ...a)",
  "Math.max(...a)", "new Array(b, ...a)", "((x, y, ...rest) => rest)(a)", "((...all) => all).apply(null, a)",
  "((x, y) => x + y)(...a)", "((...all) => Math.min(...all, ...all))(...a)", "((x, y) => [y, x]).apply(null, [, b])",
  "new (class extends Array {})(...a).length", "((x, y) => [y, x])(...[, b], ...a)"])
  surprise(`return ${made}`, [[1, 2], 5], lists);
surprise("try { return a(...[b]); } catch (e) { return e.message.slice(0, 19); }", [(x) => x, 1], [[5, 1], [{}, 1]]);
class Base { constructor(x, y) { this.sum = x + y; if (y === null) return [x]; } }
class Derived extends Base { z = 1; }
globalThis.Derived = Derived;
surprise("const d = new Derived(...a); return [d.sum, d.z, d.length]", [[1, 2], 0], [[[1.5, 1]], [["a", null]], [[]], [[1n, 1]]]);
for (const [holder, key] of [["Array.prototype", "Symbol.iterator"], ["Object.getPrototypeOf([].keys())", "'next'"]])
  surprise(`const old = ${holder}[${key}];
    if (b) ${holder}[${key}] = ${key === "'next'" ? "() => ({ done: true })" : "function* () { yield 9; }"};
    const [x] = [1, 2], r = ((...all) => all.length)(...a, ...[1, 2]); if (b) ${holder}[${key}] = old; return [x, r]`,
    [[1, 2], 0], [[[1, 2], 1]]);

const pieces = ["", "\u03c0", "x".repeat(95), "y".repeat(200), null, -0, 1n, symbol, { toString: () => "t", valueOf: () => "v" }];
for (const made of ["`${a}`", "`${a}${b}`", "`${a}-${b}`", "`<${a}|${b}>`", "`${b}${a}${b = 'c'}${a}${b}.${a}!`"])
  surprise(`const r = ${made}; return r.length + r.slice(0, 4) + r.slice(-4)`, ["a", 1], pieces.slice(0, many(1000)).map((piece) => [piece, 2]));

const keys = [0, -0, 1.0, 0.5, NaN, "1", "k" + "ey".repeat(20), 1n, undefined, symbol].map((key) => [key, 6]);
surprise("const m = new Map([[0, 'z'], [NaN, 'n'], [1n, 'b']]); return [m.has(a), m.get(a), m.set(a, b).get(a), m.size]", [1, 5], keys);
surprise("const s = new Set([0, 1]); return [s.has(a), s.add(a).size, s.has(a)]", [1, 5], keys);
surprise("return Map.prototype.get.call(a, b)", [new Map(), 1], [[new Set(), 1], [{}, 1], [1, 1], [new WeakMap(), 1]]);
surprise("return [a.push(b, b), a.push(b), a.splice(0).length]", [[], 1],
  [Object.freeze([]), Array(3), Object.defineProperty([], "length", { writable: false })].map((list) => [list, 1]));
