// Loops and patterns that are made hot on one sort of iterable, and then meet another or a change.
const arrayIterators = Object.getPrototypeOf([].values());
const allIterators = Object.getPrototypeOf(arrayIterators);
const range = (n) => ({
  [Symbol.iterator]() {
    let i = 0;
    return { next: () => (i < n ? { value: i++, done: false } : { done: true }), return: () => (closed++, {}) };
  },
});
let closed = 0;
const spent = (iterator) => (Array.from(iterator), iterator);
const makers = {
  array: () => [1, 2, 3], short: () => [7], holes: () => [1, , 3], frozen: () => Object.freeze([4, 5]),
  match: () => /(a)(b)/.exec("ab"), keys: () => Array(3).keys(), entries: () => ["a", "b"].entries(),
  gaps: () => [, 1].entries(), string: () => "a\u03c0\ud83d\ude00\ud800z", bytes: () => new Uint8Array([1, 255]),
  doubles: () => new Float64Array([0.5, -0]).entries(), map: () => new Map([[1, 2], ["k", 4]]),
  values: () => new Map([[1, 2]]).values(), set: () => new Set([3, 4, 5]), pairs: () => new Set([6]).entries(),
  generator: function* () { yield 1; yield* [2, 3]; }, range: () => range(3), spent: () => spent([1].values()),
  arguments() { return (function () { return arguments; })(8, 9); }, number: () => 5,
  broken: () => ({ [Symbol.iterator]: () => ({ next: 3 }) }), rude: () => ({ [Symbol.iterator]: () => ({ next: () => 1 }) }),
};
const bodies = [
  "const all = []; for (const v of a) all.push(v); return all;",
  "for (const v of a) if (b++ > 0) return v;",
  "const [x, y = 9] = a; return [x, y];",
  "let x, y; [, x, ...y] = a; return [x, y];",
];
for (const body of bodies) {
  const expected = Object.values(makers).map((make) => outcome(() => new Function("a", "b", body)(make(), 0)));
  print(body, expected.join(" "));
  for (const usual of ["array", "short", "entries", "string", "bytes", "map", "set", "generator", "range"].slice(0, many(9))) {
    const subject = new Function("a", "b", body);
    for (let i = 0; i < many(800); i++) subject(makers[usual](), 0);
    for (let round = 0; round < many(3); round++)
      Object.entries(makers).forEach(([name, make], i) => {
        if (outcome(() => subject(make(), 0)) !== expected[i]) print("wrong after", usual, "on", name);
      });
  }
}
print("closed", closed);

// Makes a loop hot, and then has its body make a change at the second turn.
function midway(make, change) {
  const loop = new Function("a", "change", `const all = [];
    for (const v of a) { if (all.push(v) === 2) change(a); if (all.length === 7) break; } return all;`);
  for (let i = 0; i < many(1500); i++) loop(make(), () => {});
  return loop(make(), change);
}
const digits = () => [0, 1, 2, 3, 4, 5, 6, 7, 8], { next } = arrayIterators;
const pairs = () => new Map(digits().map((n) => [n, -n - 1]));
let buffer;
const resizable = (length) => new Uint8Array((buffer = new ArrayBuffer(4, { maxByteLength: 8 })), 0, length);
show(
  () => midway(digits, (a) => (a.length = 3)),
  () => midway(() => [1, 2], (a) => a.push(3, 4)),
  () => midway(digits, (a) => delete a[3]),
  () => midway(digits, (a) => Object.defineProperty(a, 2, { get: () => "got" })),
  () => midway(() => digits().values(), (a) => a.next()),
  () => midway(() => digits().values(), (a) => spent(a)),
  () => midway(pairs, (a) => a.delete(2)),
  () => midway(pairs, (a) => (a.delete(0), a.delete(1), a.set(0, 0))),
  () => midway(pairs, (a) => (a.clear(), a.set("new", 1))),
  () => midway(pairs, (a) => digits().forEach((n) => n < 8 && a.delete(n))),
  () => midway(() => new Set([1, 2]), (a) => digits().forEach((n) => a.add(n))),
  () => midway(resizable, () => buffer.resize(6)),
  () => midway(() => resizable(4), () => buffer.resize(3)),
  () => midway(digits, () => (arrayIterators.next = () => ({ done: true }))).join(),
);
arrayIterators.next = next;
for (const holder of [arrayIterators, allIterators, Object.prototype]) {
  let left;
  midway(digits, () => (holder.return = function () { left = this.next().value; return {}; }));
  delete holder.return;
  print("closed before", left);
}

function keys(object, change) {
  const all = [];
  for (const key in object) if (all.push(key) === 1) change(object);
  return all;
}
const parent = {}, child = () => Object.assign(Object.create(parent), { a: 1, b: 2, c: 3 });
for (let i = 0; i < many(1500); i++) keys(child(), () => {});
show(
  () => keys(child(), (o) => delete o.b),
  () => ((parent.d = 4), keys(child(), () => {})),
  () => (delete parent.d, keys(child(), () => {})),
  () => ((parent[0] = 4), keys(child(), () => {})),
  () => keys(Object.assign(child(), [1]), () => {}),
);
