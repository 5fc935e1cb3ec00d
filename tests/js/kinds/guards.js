// Chains of guards, facts about objects and objects that are never made, each when its guess fails.
function hot(step) {
  let last;
  for (let i = 0; i < many(3000); i++) last = step(i);
  return last;
}

class Circle { area(k) { return 1 + k; } get kind() { return "round"; } }
class Square { constructor() { this.side = 2; } area(k) { return this.side + k; } get kind() { return "flat"; } }
class Tile extends Square { get kind() { return super.kind + this.side; } }

function methodChangesWhileArgumentsRun() {
  let change = () => 0;
  const area = (o) => o.area(change(o));
  const figures = [new Circle(), new Square(), new Tile()];
  hot((i) => area(figures[i % 3]));
  change = (o) => (delete o.side, Object.setPrototypeOf(o, Circle.prototype), (o.side = 7), 1);
  return [area(new Square()), area({ area: () => "own" })];
}

function targetsKeepComing() {
  const make = (n) => (x) => x + n;
  const targets = [make(1), make(2), (x) => -x, Math.abs, (x) => x * 2, (x) => { throw x; }, String, 5];
  const call = (f, x) => f(x);
  return targets.map((f, count) => (hot((i) => outcome(() => call(targets[i % (count || 1)], -3))), outcome(() => call(f, 4))));
}

function aliases() {
  const read = (p, q) => { const old = p.x; q.x = old + 1; return p.x + "," + old; };
  const grow = (p, q) => { const old = p.x; q.y = 5; p.z = 6; return [old, p.y, p.z]; };
  const same = { x: 1 };
  hot(() => [read({ x: 1 }, { x: 2 }), grow({ x: 1 }, { x: 2 })]);
  return [read(same, same), grow(same, same)];
}

function variableChangesInACall() {
  let n = 0, bump = () => {};
  const twice = () => { const first = n; bump(); return first + n; };
  hot(twice);
  bump = () => { for (let i = 0; i < 3; i++) n += 2; };
  return twice();
}

function unmadeObjectsKeepTheirIdentity() {
  const add = (o, k) => { o.total += 0.5; o.total += k; return o; };
  const subject = (k) => {
    const inner = { total: 1 }, outer = { first: inner, second: inner, list: [inner, k], get: () => inner };
    add(outer.first, k);
    return k === "s" ? [outer.first === outer.second, outer.list[0] === outer.get(), inner.total, Object.keys(outer)] : inner.total;
  };
  hot(subject);
  return subject("s");
}

function halfBuiltObject() {
  function Point(x, y) { this.x = x * 0.5; this.y = y + 1; this.sum = this.x + this.y; }
  const sum = (x, y) => new Point(x, y).sum;
  hot((i) => sum(i, i));
  return [sum(3, 2147483647), sum(1, "y")];
}

function objectThatALoopChanges() {
  const subject = (steps) => {
    const state = { sum: 0, count: 0 };
    for (let i = 0; i < steps.length; i++) { state.count++; if (i & 1) state.sum += steps[i]; }
    return state.sum + "/" + state.count;
  };
  hot(() => subject([1, 2, 3, 4]));
  return subject([1, 2, 3, "x", 5, 6]);
}

function inlinedHandlers() {
  const inner = (o) => { try { return o.x.y; } catch (error) { if (o.again) throw error; return error.name; } finally { o.left = true; } };
  const outer = (o) => { let step = 1; try { step = 2; return inner(o); } catch { return step; } };
  hot(() => outer({ x: { y: 1 }, again: false }));
  const results = [outer({ x: null, again: false }), outer({ x: null, again: true })];
  return [...results, hot(() => outer({ x: null, again: true })), hot(() => outer({ x: null, again: false }))];
}

function forwardedArguments() {
  function list() { return [...arguments].join(); }
  function forward(a) { if (a === "change") arguments[1] = "changed"; return list.apply(this, arguments); }
  const apply = (items) => list.apply(null, items);
  hot((i) => [i & 1 ? forward(1, 2) : forward(1), apply([1, 2])]);
  const long = Array.from({ length: 40 }, (_, i) => i);
  return [forward("change", 2), forward(), forward(...long).length, apply([1, , 3]), apply({ length: 1, 0: "like" }), apply(long).length, outcome(() => apply(1))];
}

function manyShapes() {
  const base = { inherited: 1 };
  const objects = Array.from({ length: 20 }, (_, i) => Object.assign(Object.create(base), { ["p" + i]: i, own: i }));
  const read = (o, key) => [o.own, o.inherited, o.absent, o[key]].join();
  const write = (o) => { o.added = 1; };
  hot((i) => [read(objects[i % 20], "own"), write(Object.create(objects[i % 20]))]);
  Object.defineProperties(base, { absent: { get() { return this.own; } }, added: { set() { base.inherited = "set"; } } });
  write(Object.create(objects[2]));
  delete objects[3].own;
  return [read(objects[2], "absent"), read(objects[3], "in" + "herited"), read("text", "length")];
}

function frozenAlike() {
  const set = (o) => { o.x = 9; o.more = 1; delete o.y; return spell(o); };
  hot(() => set({ x: 1, y: 2 }));
  const results = [Object.freeze, Object.seal, Object.preventExtensions].map((restrict) => hot(() => set(restrict({ x: 1, y: 2 }))));
  const frozen = Object.freeze({ x: 1, y: 2 });
  return [...results, set({ ...frozen }), Object.isFrozen(frozen), Object.isFrozen(Object.seal({ x: 1 })), Object.isFrozen(Object.freeze(Object.seal({ x: 1 })))];
}

function namespaceChanges() {
  globalThis.space = { inner: { make: () => 1, of: {} } };
  const call = () => space.inner.make();
  hot(call);
  space.inner.make = () => 2;
  const second = hot(call);
  space.inner = { make: () => 3 };
  return [second, call()];
}

function kindsByGetter() {
  const figures = [new Circle(), new Square(), new Tile()];
  const kind = (o) => o.kind + (o instanceof Square);
  hot((i) => kind(figures[i % 3]));
  figures[2].side = 0.5;
  const before = figures.map(kind);
  Object.setPrototypeOf(Tile.prototype, Circle.prototype);
  return [before, figures.map(kind)];
}

function notANumberFromBytes() {
  const floats = new Float64Array(new Int32Array([0, 0, -1, -1, 5, -6 << 16]).buffer);
  const keep = (o, i) => { o.x = floats[i] * 2; return o; };
  hot(() => keep({ x: 0 }, 0));
  return [keep({ x: 0 }, 1), keep({ x: 0 }, 2)];
}

for (const test of [methodChangesWhileArgumentsRun, targetsKeepComing, aliases, variableChangesInACall, unmadeObjectsKeepTheirIdentity,
  halfBuiltObject, objectThatALoopChanges, inlinedHandlers, forwardedArguments, manyShapes, frozenAlike, namespaceChanges, kindsByGetter,
  notANumberFromBytes])
  print(test.name, outcome(test));

const one = {}, values = [[one, one], [one, {}], [one, null], [null, undefined], [1, 1.0], [NaN, NaN], ["ab", "a" + "b".repeat(1)], [1n, 1n], [0, -0], [true, 1], [null, 0], ["1", 1]];
for (const usual of [[one, null], [null, one], [null, undefined], [true, 1], ["a", null]])
  for (const operator of ["===", "=="]) surprise(`return a ${operator} b`, usual, values);
for (const usual of [[one, null], ["", undefined], [true, 0]])
  surprise("return (a ? 1 : 2) + (b ? 3 : 6) + [a, b].map((v) => (v ? 't' : 'f'))", usual, [["", "x"], [0, 0.5], [NaN, 0n], [false, one]]);
