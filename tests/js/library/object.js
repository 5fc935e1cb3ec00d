function visit(collection, step) {
  const seen = [];
  for (const key of collection.keys()) seen.push(key), step(collection, key);
  return seen;
}
const numbers = (count) => new Set(Array.from({ length: count }, (_, i) => i));
show(
  () => Object.keys({ b: 1, 2: 1, a: 1, 1: 1, 4294967295: 1, [Symbol()]: 1 }),
  () => [Object.getOwnPropertyNames("ab"), Object.entries(Object.assign({ a: 1 }, null, "x", { a: 2 }))],
  () => Object.getOwnPropertyDescriptor(Object.defineProperty({}, "a", { value: 1 }), "a"),
  () => Object.defineProperty(Object.freeze({ a: 1 }), "a", { value: 2 }),
  () => [Object.isFrozen(Object.seal({})), Object.isFrozen(Object.seal([1])), Object.isSealed(Object.freeze([1]))],
  () => [null, [], /a/, new Date(0), new Map(), Math, new Int8Array(0), Error(), Symbol(), show].map((x) => ({}).toString.call(x)),
  () => [{ __proto__: null }.toString, [].__proto__ === Array.prototype, Object.create({ a: 1 }, { b: { value: 2 } }).a],
  () => { const a = {}; Object.setPrototypeOf(a, Object.create(a)); },
  () => { const f = function named(a, b, c) { return [this.x, a, b]; }.bind({ x: 1 }, 2); return [f(3), f.name, f.length]; },
  () => [Math.max.apply(null, { length: 2, 0: 1, 1: 5 }), new Function("a", "b", "return a + b")(1, 2)],
  () => new Function("a) { return 1; } (function (", ""),
  () => [String(new RangeError("far")), String(Error()), new TypeError() instanceof Error, Object.keys(new Error("m"))],
  () => [Symbol.for("a") === Symbol.for("a"), Symbol.keyFor(Symbol.for("a")), Symbol.keyFor(Symbol.iterator)],
  () => [...new Set([0, -0, NaN, 0 / 0, 1, 0.5 + 0.5, "1", "ab".repeat(20), "abab".repeat(10)])],
  () => [...new Map([[1, "a"], [2, "b"], [1, "c"]])],
  () => visit(numbers(100), (set, key) => { for (let i = 1; i < 30; i++) set.delete(key + i); set.delete(key); }),
  () => visit(numbers(2), (set, key) => { if (key < 9) set.delete(key), set.add(key + 2); }),
  () => visit(numbers(5), (set, key) => { if (key === 1) set.clear(), set.add("late"); }),
  () => Map.prototype.has.call(new Set(), 1)
);
