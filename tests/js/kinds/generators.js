// Generators: each way to resume, at each kind of place, cold and hot.
let log;
const drive = (generator, ...steps) => (log = [], [...steps.map(([method, value]) => outcome(() => generator[method](value))), ...log]);
const next = ["next", 5], thrown = ["throw", new RangeError()], returned = ["return", 9];
const spy = (methods) => ({ [Symbol.iterator]() { return this; }, next: (v) => ({ value: v }), return: () => (log.push("closed"), {}), ...methods });
const bodies = [
  function* (a = 1) { return a + (yield a) * Math.max(2, yield); },
  function* () { try { yield 1; } catch (e) { yield e.name; } finally { yield "finally"; } },
  function* () { for (const x of spy()) yield x; },
  function* () { const [a = yield] = spy(); },
  function* () { return yield* (function* () { try { return yield 1; } finally { log.push("inner"); } })(); },
  function* () { yield* spy(); },
  function* () { yield* spy({ throw: () => ({ done: true, value: 3 }), return: undefined }); yield 4; },
  function* () { for (let i = 0; i < 2; i++) yield (() => i)() + arguments.length; },
  function* () { return { [yield]: `${yield}`, ...(yield) }; },
];
const scripts = [[next, next, next, next], [thrown, next], [returned, next], [next, thrown, next, next], [next, returned, next, next]];
for (const body of bodies) {
  const results = () => scripts.map((steps) => drive(body(), ...steps).join(" ")).join("\n");
  const cold = results();
  for (let i = 0; i < many(400); i++) drive(body(), ...scripts[0]);
  print(cold, results() === cold);
}
function* count(n) { for (let i = 0; i < n; i++) yield i % 1000 === 999 ? 0.5 : i; }
function* nested(n) { yield* n ? nested(n - 1) : [1, 2]; }
show(
  () => { let sum = 0; for (const x of count(many(5000))) sum += x; return sum; },
  () => { let n = 0; for (let i = 0; i < many(2000); i++) for (const x of i % 500 ? nested(1) : new Set([7])) n += x; return n; },
  () => { const g = (function* () { g.next(); })(); return [outcome(() => g.next()), g.next()]; },
  () => [...nested(100)], () => [...nested(many(1000) ** 2)], () => new count(),
  () => (function* () { "use strict"; yield typeof this; }).call(1n).next(),
  () => [String(count(1)), count.constructor.name, count.constructor("a", "yield a")(4).next(), Reflect.ownKeys(count.prototype)],
  () => ["function* f(a = yield) {}", "function* f() { var yield }", "if (1) function* f() {}", "function* f() { (a = yield) => 1 }"]
    .map((text) => outcome(() => eval(text))),
);
