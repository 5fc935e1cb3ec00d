// Calls every built-in function with arguments that, at each step at which they are asked anything,
// take away what it is working on and collect the garbage. It must return or throw, and never touch what
// was freed, which a sanitizer or the collector's own checks would report. Run it with --test262.

const FEW = 8, MANY = 1200; // the second is enough for storage of its own, which goes back to the system
let size;
const filled = () => Array.from({ length: size }, (_, i) => ({ i }));
const resizable = () => new ArrayBuffer(size * 16, { maxByteLength: 1 << 20 });
const onBuffer = [(b) => b.transfer(0), (b) => b.resize(8), (b) => b.resize(1 << 20)];
const onView = onBuffer.map((spoil) => (view) => spoil(view.buffer));

// How to make each sort of victim, the ways to spoil it, and the functions that work on its storage.
const victims = {
  array: [filled, [(a) => (a.length = 0), (a) => a.splice(1, size - 2), (a) => (a[1e6] = a.push(...filled())), Object.freeze], /./],
  dictionary: [() => ({ ...filled(), length: size, a: {}, b: {} }), [(o) => Object.keys(o).forEach((key) => delete o[key])], /^(Object|Array\.|JSON|Reflect|str)/],
  bytes: [() => new Uint8Array(resizable(), 16), onView, /Array|Atomics|Text|JSON|Object|Reflect|str/],
  doubles: [() => new Float64Array(resizable(), 16, size), onView, /\dArray|^Array\./],
  bigints: [() => new BigInt64Array(resizable()), onView, /\dArray|Atomics/],
  view: [() => new DataView(resizable(), 16), onView, /View|Text|str/],
  buffer: [resizable, onBuffer, /\dArray|Buffer|View|Text|str/],
  map: [() => new Map(filled().entries()), [(m) => m.clear()], /Map|Set|str|from/],
  set: [() => new Set(filled()), [(s) => s.clear(), (s) => filled().forEach(s.add, s)], /Map|Set|str|from/],
  regexp: [() => /(?<a>\d)(.)?/dg, [(r) => r.compile("()()()()()()()(1)", "g"), (r) => Object.setPrototypeOf(r, null)], /RegExp|String/],
};

// A stand-in for a number, a string, a function, a list and a set, which calls `act` whatever is asked of it.
function hostile(act, primitive) {
  const answers = {
    length: 3, size: 3, 0: primitive, 1: primitive, 2: primitive, maxByteLength: 64, transfer: undefined,
    valueOf: () => primitive, toString: () => primitive, has: () => (act(), true), keys: () => [primitive].values(),
  };
  return new Proxy(function () {}, {
    get: (_, key) => (act(), answers[key]),
    has: () => (act(), true),
    apply: () => (act(), primitive),
  });
}

function builtIns() {
  const found = new Map();
  const visit = (value, path) => {
    if (Object(value) !== value || found.has(value)) return;
    found.set(value, path);
    visit(Object.getPrototypeOf(value), path + ".__proto__");
    for (const key of Reflect.ownKeys(value)) {
      const { value: data, set } = Object.getOwnPropertyDescriptor(value, key);
      visit(data ?? set, `${path}.${String(key)}`);
    }
  };
  const skipped = /^(print|console|\$262|eval|Function|globalThis|Promise|(set|clear)[A-Z].*|queueMicrotask)$/;
  for (const name of Object.getOwnPropertyNames(globalThis))
    if (!skipped.test(name)) visit(globalThis[name], name);
  return [...found].filter(([value, path]) => typeof value === "function" && /\[native code\]/.test(value) && !/\.(__proto__|constructor)$/.test(path));
}

// Each way to hand over the victim `v` and the hostile value `h`, beside a plain number `n`.
const calls = [
  (f, v, h) => f.call(v, h), (f, v, h, n) => f.call(v, n, h), (f, v, h, n) => f.call(v, n, 0, h),
  (f, v, h) => f(v, h), (f, v, h, n) => f(v, n, h), (f, v, h) => f(h, v), (f, v, h) => new f(v, h), (f, v, h, n) => new f(v, n, h),
  (f, v, h, n) => Reflect.construct(f, [v, 8], h),
  (f, v, h, n) => f.call(Object.defineProperty(v, "constructor", { value: h }), f.length > 1 ? 0 : Boolean),
  (f, v, h) => f.call(Object.assign(v, Array.isArray(v) ? { 1: h } : {})),
  (f, v, h) => f.call(JSON, Object.assign(v, Array.isArray(v) ? { 1: h } : {})),
];

// Runs `spoil` when the hostile value is asked for the `turn`th time, and says whether it was.
function attack(f, call, sort, spoil, turn) {
  const victim = victims[sort][0]();
  const act = () => --turn === 0 && spoil(victim);
  try {
    call(f, victim, hostile(act, sort === "bigints" && f.length % 2 ? 5n : 5), sort === "regexp" ? "1a2b" : 5);
  } catch (error) {
    if (!(error instanceof Error)) throw error;
  }
  return turn <= 0;
}

// Most calls never ask. A small victim finds those that do, and that work on it.
const functions = builtIns();
const stride = Number(scriptArgs[1]);
let chances = 0;
for (const [f, path] of functions) {
  for (const [sort, [, spoilers, owners]] of Object.entries(victims)) {
    for (const call of owners.test(path) ? calls : []) {
      for (const turn of [1, 3]) {
        size = FEW;
        if (!attack(f, call, sort, () => {}, turn)) break;
        size = MANY;
        for (const spoil of spoilers)
          if (chances++ % stride === 0) attack(f, call, sort, (victim) => (spoil(victim), $262.gc()), turn);
      }
    }
  }
}
print(functions.length, chances);
