// Methods that take a callback are made hot at one call site, which then meets what is unusual.
const log = [];
class Stack extends Array {}
const digits = () => [1, 2, 3, 4];
const receivers = {
  digits, empty: () => [], holes: () => [, 2, , 4, ,], onlyHoles: () => [, ,], frozen: () => Object.freeze([1, 2]),
  derived: () => Stack.from(digits()), getter: () => Object.defineProperty(digits(), 1, { get: () => 9 }),
  inherited: () => Object.setPrototypeOf([1, , 3], digits()), bytes: () => new Uint8Array(digits()),
  like: () => ({ __proto__: Array.prototype, length: "2", 0: 5, 1: 6 }),
  proxy: () => new Proxy([1, , 3], { has: (a, key) => (log.push("has" + key), key in a) }),
  species: () => Object.assign(digits(), { constructor: { [Symbol.species]: function () { return { made: 1 }; } } }),
  map: () => new Map([[1, 2], [3, 4]]), set: () => new Set(digits()),
};
const callbacks = {
  plain: (v) => v & 1, double: (v) => v / 3, text: (v) => "" + v, none: 7,
  all(...given) { log.push(this === globalThis, given.length, given.at(-2), typeof given.at(-1)); },
  shrinks: (...given) => void (given.at(-1).length = 2), grows: (...given) => void given.at(-1).push?.(0),
  deletes: (...given) => void (given.at(-1).delete?.(3) ?? delete given.at(-1)[2]),
  throws(v) { if (v > 1) throw new RangeError(); },
};
const calls = ["forEach(f)", "map(f)", "filter(f)", "some(f)", "every(f)", "find(f)", "findIndex(f)", "findLast(f)",
  "findLastIndex(f)", "reduce(f)", "reduce(f, 10)", "reduceRight(f)", "reduceRight(f, undefined)", "map(f, 1)"];
function digest(text) {
  let sum = 0;
  for (let i = 0; i < text.length; i++) sum = (sum * 31 + text.charCodeAt(i)) | 0;
  return sum;
}
for (const call of calls.slice(-many(500)))
  for (const usual of call === "forEach(f)" ? ["digits", "bytes", "map", "set"] : ["digits", "bytes"]) {
    const subject = new Function("a", "f", "return a." + call);
    for (let i = 0; i < many(1500); i++) subject(receivers[usual](), callbacks.plain);
    let all = "";
    for (const make of Object.values(receivers))
      for (const f of Object.values(callbacks)) all += outcome(() => subject(make(), f)) + log.splice(0);
    print(call, usual, digest(all));
  }

// The library's frames are in no trace, however the callback was reached.
function named(error) {
  return error.stack.split("\n").map((line) => /^ +at (thrower|caller|\S*library\S*)/.exec(line)?.[1]).filter(Boolean);
}
function caller(a, limit) {
  return a.map(function thrower(v) { return v > limit ? new Error() : v; });
}
for (let i = 0; i < many(3000); i++) caller(digits(), i % 500 ? 9 : 3);
show(() => named(caller(digits(), 3)[3]));

// What changes behind a hot site.
const doubled = (a) => a.map((v) => 2 * v);
for (let i = 0; i < many(3000); i++) doubled(digits());
const species = Object.getOwnPropertyDescriptor(Array, Symbol.species);
Object.defineProperty(Array, Symbol.species, { get: () => Stack });
print(doubled(digits()) instanceof Stack);
Object.defineProperty(Array, Symbol.species, species);
Object.defineProperty(Array.prototype, 0, { set() { print("a setter has run"); }, configurable: true });
print(doubled(digits()).join());
delete Array.prototype[0];

// A sort asks the same questions before and after its comparator is inlined.
let asked;
const byRest = (a, b) => ((asked = (asked * 31 + a * 7 + b) | 0), (a % 10) - (b % 10));
const answers = new Set();
for (let i = 0; i < many(100); i++) {
  asked = 0;
  answers.add(Array.from({ length: 37 }, (_, i) => (i * 17) % 37).sort(byRest) + " " + asked);
}
show(() => answers.size, () => [...answers][0].split(" ")[0], () => [3, undefined, , 21].sort(byRest));
const by = (answer) => (a, b) => answer ?? a - b;
for (let i = 0; i < many(1000); i++) [3, 1, 2].sort(by());
show(() => [3, 1, 2].sort(by("0")), () => [3, 1, 2].sort(by(1n)), () => new Int8Array([3, -1, 2]).sort(by()));
