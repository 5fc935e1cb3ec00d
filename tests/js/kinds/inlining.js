// What optimized code has inlined or taken for a constant behaves as before when that turns out wrong.
function hot(step) {
  for (let i = 0; i < many(3000); i++) step(i);
}

// The lines of the innermost frames, counted from that of the first.
function lines(error, count) {
  const all = error.stack.split("\n").slice(1).map((line) => Number(/:(\d+):\d+\)?$/.exec(line)[1]));
  return all.slice(0, count).map((line) => line - all[0]);
}

function stackOfCalls() {
  const inner = (o) => o.x.y;
  const bound = ((o) => inner(o)).bind(null);
  function forward() { return bound.apply(this, arguments); }
  const holder = { get value() { return forward(this.o); } };
  const outer = (o) => ((holder.o = o), holder.value);
  hot(() => outer({ x: 1 }));
  try { outer({}); } catch (error) { return lines(error, 5); }
}

function stackWithoutDeoptimizing() {
  const make = () => new Error("here");
  class Thing { set value(v) { this.error = make(); } }
  const outer = (thing) => ((thing.value = 1), thing.error);
  const seen = new Set();
  hot(() => seen.add(lines(outer(new Thing()), 3).join()));
  return [...seen];
}

function accessorsThatChangeTheirTypes() {
  class Cell { get x() { return this.raw + 1; } set x(v) { this.raw = v * 2; return 7; } }
  const use = (cell, v) => [(cell.x = v), cell.x, cell.raw];
  const cell = new Cell();
  hot((i) => use(cell, i));
  return [use(cell, 0.5), use(cell, "a"), use(cell, 2e9)];
}

function accessorThatThrows() {
  const o = Object.create({ get x() { if (this.n < 0) throw this.n; return this.n; } });
  function use(n) { let r = "old"; o.n = n; try { r = o.x; } catch (e) { return [r, e]; } return r; }
  hot(use);
  return [use(-1), use(3)];
}

function accessorThatIsReplaced() {
  const proto = { get x() { return 1; } }, o = Object.create(proto), own = { get x() { return 10; } };
  const use = () => o.x + own.x;
  hot(use);
  return [proto, own].map((each) => (Object.defineProperty(each, "x", { get: () => 200 }), use()));
}

function endlessAccessor() {
  const o = Object.create({ get x() { return this.n-- > 0 ? read(this) : 0; } });
  const read = (p) => p.x;
  hot(() => ((o.n = 3), read(o)));
  o.n = Infinity;
  return read(o);
}

function boundArguments() {
  function all(a) { "use strict"; return [this, a + 1, ...arguments]; }
  const bound = all.bind(5, 1, 2), use = (v) => bound(v, v);
  hot(use);
  return [use("s"), new bound(3).length];
}

function capturedVariables() {
  const readers = [], results = [];
  for (var i = 0; i < 3; i++) {
    var again = i + 1;
    readers[0] = readers[0] || (() => again);
    hot(readers[0]);
    results.push(readers[0]());
  }
  function mapped(p) { const read = () => p; hot(read); arguments[0] = "new"; return read(); }
  function evaluated() { var v = 1; const read = () => v; hot(read); eval("v = 2"); return read(); }
  return [results, mapped("old"), evaluated()];
}

function replacedWhileRunning() {
  function Thing() {}
  Thing.prototype.get = () => 1;
  const thing = new Thing(), swap = (i) => { if (i === 9000) Thing.prototype.get = () => 100; };
  let sum = 0;
  for (let i = 0; i < 9005; i++) { swap(i); sum += thing.get(); }
  return sum;
}

function hugeOperands() {
  const use = (x) => [x | 0, x % 4294967296, -x % 7];
  hot((i) => use(i + 0.5));
  hot(() => use(1e19));
  return [1.2345678901234567e19, -3.3e25, 1e38, 1e300, Infinity, 14].map(use);
}

for (const each of [stackOfCalls, stackWithoutDeoptimizing, accessorsThatChangeTheirTypes, accessorThatThrows,
  accessorThatIsReplaced, endlessAccessor, boundArguments, capturedVariables, replacedWhileRunning, hugeOperands])
  print(each.name, outcome(each));
