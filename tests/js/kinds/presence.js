// `in`, `hasOwnProperty`, frozen arrays and the tests of numbers, when they meet what they have not seen.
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
  for (const usual of [[{ a: 1 }, "z"], [[1], 0]]) surprise(`return ${test}`, usual, cases.slice(0, many(2000)));

const frozen = [[1, 2, 3], [1, , 3], [], Object.assign([1], { named: 2 }), ((list) => (list.shift(), list))([0, 4, 5]), { 0: 1, a: 2 }];
for (const use of ["[a[0], a[1], a[3], a[-1], a.length]", "[...a]", "a.slice(1)", "a.map((x) => x + b)", "a.concat(a)", "a.indexOf(3)",
  "Object.keys(a)", "[Object.isFrozen(a), Object.isSealed(a)]", "a.push(b)", "a.pop()", "a.reverse()", "[a[0] = b, delete a[1], a.length = 0, a]",
  "Object.getOwnPropertyDescriptor(a, 0)", "Object.create(a)[0]"])
  surprise(`return ${use}`, [[1, 2], 7], frozen.map((list) => [Object.freeze(list), 7]));

const numbers = [-0, -2.5, 2 ** 53, NaN, -Infinity, "1", "x", null, 1n].map((value) => [value, 2]);
for (const call of ["isNaN(a)", "isFinite(a)", "Number.isNaN(a)", "Number.isFinite(a)", "Number.isInteger(a)", "Math.sign(a)",
  "Math.min(b, 0, a)", "Math.max(a, 0, -b)"])
  surprise(`return ${call}`, [3, 1], numbers);
