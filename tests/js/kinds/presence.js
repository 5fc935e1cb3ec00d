// `in`, `hasOwnProperty` and the tests of numbers, when they meet what they have not seen.
const symbol = Symbol("s");
const cases = [
  [{ a: 1 }, "a"], [{ b: 1 }, "a"], [Object.create({ a: 1 }), "a"], [Object.create(null), "toString"], [{ 1: 1 }, "1"], [{ 1: 1 }, 1.0],
  [{ "-1": 1 }, -1], [{ 1.5: 1 }, 1.5], [{ [symbol]: 1 }, symbol], [{ ab: 1 }, ["a", "b"].join("")], [{ a: 1 }, ["a"]], [[1, , 3], 1],
  [[1], "length"], [Object.freeze([1]), 0], [Object.create([5]), 0], [new Uint8Array(1), 0], [new Uint8Array(1), "-0"],
  [new String("ab"), 1], [new String("ab"), "length"], [function () {}, "prototype"], [() => 0, "name"], ["ab", 0], [null, "a"],
  [new Proxy({}, { has: () => true }), "a"], [Object.create(new Proxy({}, { has: () => true })), 3],
  [(function (x) { return arguments; })(1), 0], [new Error("m"), "stack"], [globalThis, "Reflect"],
];
for (const test of ["b in a", "Object.hasOwn(a, b)", "Object.prototype.hasOwnProperty.call(a, b)"])
  for (const usual of [[{ a: 1 }, "z"], [[1], 0]]) surprise(`return ${test}`, usual, cases);

const numbers = [-0, -2.5, 2 ** 53, NaN, -Infinity, "1", "x", null, 1n].map((value) => [value, 2]);
for (const call of ["isNaN(a)", "isFinite(a)", "Number.isNaN(a)", "Number.isFinite(a)", "Number.isInteger(a)", "Math.sign(a)",
  "Math.min(b, 0, a)", "Math.max(a, 0, -b)"])
  surprise(`return ${call}`, [3, 1], numbers);
