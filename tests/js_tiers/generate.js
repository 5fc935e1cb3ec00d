// usage: weft run generate.js FIRST LAST [CALLS [show]]
// For each seed: makes a program, warms it up with one mix of types, changes the mix and the world
// several times, and prints a digest of all results. Any engine and any tier must print the same.
// With `show`, prints the program and every result.
const [first, last, calls = 900, show] = scriptArgs.slice(1);

let state;
let pauses = []; // the operators by which the function in hand can suspend
function below(count) {
  state = (Math.imul(state, 1103515245) + 12345) | 0;
  return ((state >>> 8) ^ (state >>> 20)) % count;
}
const pick = (items) => items[below(items.length)];
const several = (most, make) => Array.from({ length: 1 + below(most) }, make);

const TYPED = ["Int8", "Uint8", "Uint8Clamped", "Int16", "Uint16", "Int32", "Uint32", "Float32", "Float64"];
const INTEGERS = ["0", "1", "2", "3", "5", "7", "-1", "-3", "31", "32", "255", "256", "65535", "1000000"];
const EDGES = ["2147483647", "-2147483648", "2147483648", "4294967295", "1073741824", "-0", "9007199254740991"];
const DOUBLES = ["0.5", "-1.5", "2.5", "0.1", "254.5", "1e21", "-1e300", "NaN", "Infinity", "16777217"];
const STRINGS = ['""', '"a"', '"12"', '"x"', '"ab" + text', '"\\u03c0r"', "text + text + text + text"];
const BIGINTS = ["0n", "1n", "-3n", "5n", "2n ** 64n"];
const ODDBALLS = ["true", "false", "null", "undefined"];
const OBJECTS = ["new Point(1, 2)", "{ x: 1.5, y: 2 }", "{ y: 1, x: 7 }", "Object.create(shared)", "new Child(3)",
  "{ get x() { return ++total; }, y: 0 }", "Object.freeze({ x: 4, y: 5 })", "{ valueOf() { return ++total; } }",
  "new Account(2)", "new Savings(0.5)", "new Proxy({ x: 3, y: 1 }, {})", "new Heir(4, 5)", "new Twin(1, 2)",
  "Object.seal({ x: 4, y: 5 })", "Object.freeze(new Point(1, 2))", "space", "figures[1]"];
const ARRAYS = ["[1, 2, 3, 4]", "[0.5, 1, -0, 4e9]", "[1, , 3]", '["a", null, 2]', "[]", '"abcd"',
  "Object.freeze([5, 6, 7, 8])", ...TYPED.map((kind) => `new ${kind}Array([1, -2, 300.5, 4e9])`)];
const FUNCTIONS = ["helper", "(v) => v + 1", "(v) => v * 0.5", "Math.abs", "adder(2)", "adder(0.5)",
  "(v) => { if (v > 2) throw v; return v; }", "helper.bind(null, 1)", "guarded", "tally(1)", "count", "rest"];
const ITERABLES = ["short(s)", "short(s)", "[u, v, w]", "[u, , v]", "steps(w)", "text", "words", "pairs.keys()", "pairs.values()", "members",
  "list.slice(0, 3).keys()", "upTo(3)", "Object.keys(o)", "Object.values(o)"];
const CALLBACKS = ["f", "helper", "local", "Math.abs", "(x, n) => x + n + u", "(x) => (total += 1) & 1", "(x) => x > v",
  "(x, n, all) => { if (n === total) all.length = 1; return x; }", "function (x) { return this === o || x; }"];
const SCALARS = [INTEGERS, INTEGERS, INTEGERS, EDGES, DOUBLES, DOUBLES, STRINGS, ODDBALLS, BIGINTS];
const CHANGES = ["Point.prototype.sum = function () { return this.x - this.y; }", "helper = (v) => v ^ 5",
  "shared.x = 0.25", "delete shared.y", "limit = 2.5", "Array.prototype[5] = 9", "Object.prototype[-1] = 4",
  "Math.floor = Math.ceil", "space.scale = 'z'", "space.twice = (v) => -v", "Point.prototype.z = 8",
  "Object.defineProperty(Point.prototype, 'y', { set(v) { total += 1; }, get() { return 6; }, configurable: true })",
  "Object.setPrototypeOf(Child.prototype, shared)", "Point.prototype = { x: 0, sum() { return 11; } }",
  "String.prototype.charCodeAt = function () { return 0.5; }", "globalThis.counter = 'g'",
  "Object.defineProperty(Point, Symbol.hasInstance, { value: () => true, configurable: true })",
  "Object.defineProperty(Gauge.prototype, 'level', { get() { return 'l'; } })", "gauge.extra = 1",
  "Account.prototype.worth = () => 'w'", "Object.setPrototypeOf(Savings.prototype, { worth: () => 1.5 })",
  "Array.prototype[Symbol.iterator] = function* () { yield this[1]; yield 2; }",
  "generators.next = function () { return next.call(this, 4); }",
  "Object.defineProperty(module, 'value', { get: () => limit })", "delete Gauge.prototype.level",
  "Twin.prototype.sum = function (k) { this.z = k; return 2; }", "figures.reverse()[0] = new Child(2)", "table[1] = table[5]",
  "Object.setPrototypeOf(Heir, Twin)", "Object.setPrototypeOf(Twin.prototype, Child.prototype)", "Object.freeze(space)",
  "space.inner = { depth: 0.5 }", "figures[2].sum = Math.abs",
  "arrayIterators.return = () => (total += 2, { done: true })", "arrayIterators.next = function () { total++; return step.call(this); }",
  "Array.prototype.constructor = { [Symbol.species]: class extends Array { 1 = 'made'; } }", "Array.prototype.map = Array.prototype.filter",
  "pairs.get = (k) => k", "members = new Map().set(1, 2)", "Object.prototype.z = 'inherited'",
  "Object.defineProperty(gauge, 'level', { value: 3, writable: true, configurable: true })"];

const variable = () => pick(["a", "b", "c", "u", "v", "w", "u", "v"]);
const assignable = () => pick(["u", "v", "w", "u", "v", "total", "o.x", "o.z", "counter", "gauge.level", `s[${index(0)}]`]);
const index = (depth) => pick(["0", "1", "i", "i", "i + 1", "i - 1", "5", `${expression(depth)} & 3`, variable()]);

const FORMS = [
  (e) => `(${e()} ${pick(["+", "-", "*", "+", "-"])} ${e()})`,
  (e) => `(${e()} ${pick(["+", "-", "*", "/", "%"])} ${e()})`,
  (e) => `(${e()} ${pick(["&", "|", "^", "<<", ">>", ">>>"])} ${e()})`,
  (e) => `(${e()} + ${e()} - ${e()} ${pick(["| 0", ">>> 0", ">> 1", ""])})`,
  (e) => `(${pick(["-", "+", "~", "!", "typeof"])} ${e()})`,
  (e) => `(${test(e)} ? ${e()} : ${e()})`,
  (e) => `(${e()} ${pick(["&&", "||"])} ${e()})`,
  (e) => test(e),
  (e) => `Math.${pick(["floor", "ceil", "trunc", "round", "abs", "sqrt", "fround", "fround", "clz32"])}(${e()})`,
  (e) => `Math.${pick(["min", "max", "imul"])}(${e()}, ${e()})`,
  (e) => `Math.fround(Math.fround(${e()}) ${pick(["+", "*", "/"])} ${pick(["0.5", "0.1", "singles[1]"])})`,
  (e) => `Math.pow(${e()} & 15, ${pick(["2", "i", "3"])})`,
  () => pick(["o.x", "o.y", "o.z", "s.length", "total", "limit", "space.scale", "shared.x", "counter"]),
  () => pick(["gauge.level", "module.value", "o.hasOwnProperty('x')", "('y' in o)", "Array.isArray(s)"]),
  () => `o[${pick(["'x'", "key", "text", variable()])}]`,
  () => `s[${index(0)}]`,
  () => `${pick(["singles", "words"])}[${index(0)}]`,
  (e) => `${pick(["f", "helper", "space.twice", "local", "rest", "bound", "forward"])}(${e()})`,
  (e) => `${pick(["helper.call", "local.call", "count"])}(o, ${e()})`,
  (e) => `${pick(["helper", "count"])}.apply(o, [${e()}])`,
  (e) => `new ${pick(["Point", "Child", "Wrapper"])}(${e()}, ${e()})${pick([".x", ".y", ".sum()"])}`,
  (e) => `[${e()}, ${e()}][i & 1]`,
  (e) => `({ x: ${e()}, y: ${e()} }).y`,
  () => `text.${pick(["charCodeAt", "charAt"])}(${index(0)})`,
  (e) => `(${assignable()} ${pick(["=", "+=", "-=", "|=", "*="])} ${e()})`,
  () => pick([`${assignable()}++`, `(--${assignable()})`]),
  (e) => pick([`\`<\${${e()}}>\`.length`, `String.fromCharCode(${e()})`, `receiver.call(${e()})`]),
  (e) => `(${e()} ?? ${e()})`,
  (e) => `((${e()} & 15) ** ${pick(["2", "i", "-1", "9"])})`,
  (e) => `(${assignable()} ${pick(["||=", "&&=", "??="])} ${e()})`,
  (e) => pick([`${variable()}?.x`, `o.z?.x`, `${variable()}?.[${e()}]`, `o.sum?.(${e()})`, `o?.worth?.()`]),
  (e) => pick([`new ${pick(["Account", "Savings"])}(${e()}).worth()`, `Account.add(${pick(["o", "account"])}, ${e()})`, "Account.has(o)"]),
  (e) => `steps(${e()}).${pick(["next().value", "return(1).value", "next().done"])}`,
  (e) => `figures[${pick(["i & 1", "i & 3", "total & 3", "total & 7", "0"])}].${pick([`sum(${e()})`, "x", "both"])}`,
  (e) => `table[${pick(["i & 1", "total & 3", "total & 7"])}](${e()})`,
  (e) => `${pick(["guarded", "tally(u)", "shifted", "forward.call", "space.inner.depth + guarded"])}(${e()}, ${e()})`,
  (e) => `(p = ${pick(["o", "figures[i & 3]", `new Point(${e()}, v)`, `new Heir(u, ${e()})`, `{ x: ${e()}, y: [v] }`, `${test(e)} ? p : q`])}).x`,
  (e) => `(${pick(["p", "q", "o"])}.${pick(["x", "y", "z"])} = ${e()}, ${pick(["p", "q", "o"])}.${pick(["x", "y", "z"])})`,
  (e) => `((r) => (r.y ${pick(["=", "+="])} ${e()}, r.x + ${e()} + r.y))(${pick(["new Point(u, v)", "new Heir(w, 1)", "{ x: u, y: 0.5 }", "q"])})`.replace(/\((await|yield\*?) /g, "("),
  () => pick(["p.x", "q.y", "p === q", "p == o", "o != w", "p instanceof Twin", "q.sum()", "p[key]", "doubles[i & 1] * 2"]),
  (e) => `${pick(["short(s)", "words", `[${e()}, v, 2]`])}.${pick(["map", "filter", "some", "every", "find", "findLastIndex", "forEach"])}(${pick(CALLBACKS)}${pick(["", ", o"])})${pick(["", "?.[1]", "?.length"])}`,
  (e) => `${pick(["short(s)", "singles", "[u, v, w]"])}.${pick(["reduce", "reduceRight"])}((x, y) => x ${pick(["+", "^", "*"])} y${pick(["", `, ${e()}`])})`,
  (e) => `[${e()} & 7, 5, total & 7, 1].sort((x, y) => ${pick(["x - y", "(y & 3) - (x & 3)", "x < y ? 1 : x > y ? -0.5 : 0"])})[1]`,
  (e) => `${pick(["count", "rest", "helper", "f", "Math.max", "relay"])}(${pick(["", `${e()}, `])}...${pick(ITERABLES)}${pick(["", ", v"])})`,
  (e) => pick([`relay(${e()}, ${e()})`, `new ${pick(["Point", "Heir"])}(...${pick(ITERABLES)}).y`, `[${e()}, ...${pick(ITERABLES)}, u][${index(0)}]`]),
  (e) => `${pick(["({ ...o })", `({ ...o, y: ${e()} })`, `({ z: ${e()}, ...p })`, "Object.assign({}, o, q)", "(({ x, ...others }) => others)(o)"])}.${pick(["x", "y", "z"])}`,
  (e) => pick([`pairs.get(${e()})`, `members.has(${e()})`, `pairs.set(${e()} & 3, u).size`, `pairs.delete(${e()})`]),
  (e) => pick([`(${pick(["'z'", "key", "i", "'length'"])} in ${pick(["o", "p", "s"])})`, `Object.hasOwn(${pick(["o", "s"])}, ${pick(["key", "i", "u"])})`]),
  (e) => pick([`\`\${${e()}}:\${${e()}}\``, `${pick(["Number.isInteger", "Number.isNaN", "isNaN", "Math.sign"])}(${e()})`, `Math.min(${e()}, u, v)`]),
  (e) => (pauses.length ? `(${pick(pauses)} ${e()})` : e()),
  () => (pauses.includes("yield") ? `(yield* ${pick(["steps(u)", "[v, w]"])})` : variable()),
];

function test(e) {
  return pick([
    () => `(${e()} ${pick(["<", "<=", ">", ">=", "==", "!=", "===", "!=="])} ${e()})`,
    () => `(${e()} ${pick(["<", ">", "==="])} ${e()})`,
    () => `(${e()} ${pick(["==", "===", "!=="])} ${pick(ODDBALLS)})`,
    () => `(typeof ${pick([variable(), "o", "f"])} === "${pick(["number", "string", "object", "function", "undefined", "boolean"])}")`,
    () => `(${pick(["o", "a"])} instanceof ${pick(["Point", "Child"])})`,
    e,
  ])();
}

function expression(depth) {
  if (depth <= 0 || below(6) === 0)
    return below(4) ? variable() : `(${pick(pick([INTEGERS, INTEGERS, INTEGERS, EDGES, DOUBLES]))})`;
  return pick(FORMS)(() => expression(depth - 1));
}

const STATEMENTS = [
  (e) => `${assignable()} = ${e()};`,
  (e) => `${pick(["u", "v", "w"])} ${pick(["=", "+="])} ${e()};`,
  (e) => `${pick(["singles", "words", "s", "bytes"])}[${index(1)}] = ${e()};`,
  (e) => pick([`list.push(${e()});`, "w = list.pop();", `list[list.length] = ${e()};`]),
  (e, body) => `if (${test(e)}) { ${body()} } else { ${body()} }`,
  (e, body) => `for (let i = 0; i < ${pick(["3", "4", "limit"])}; i++) { ${body()} }`,
  (e, body) => `for (let i = 0; i < 4; i++) { ${body()} if (${test(e)}) ${pick(["break", "continue"])}; ${body()} }`,
  (e, body) => `for (const i of [0, 1, 2]) { ${body()} }`,
  (e, body) => `try { ${body()} } catch (error) { w = typeof error; }${pick(["", " finally { total++; }"])}`,
  (e, body) => `switch (${e()}) { case 0: ${body()} case 1: break; case 2: case 4: v = 1; default: ${body()} }`,
  (e, body) => `for (var key in o) { ${body()} }`,
  (e) => `if (${test(e)}) return ${e()};`,
  (e) => `[u, v = 3] = [${e()}, ${e()}];`,
  (e, body) => `for ${pauses.includes("await") && below(2) ? "await " : ""}(w of steps(${e()})) { ${body()} if (${test(e)}) break; }`,
  (e) => `[u, v = ${e()}] = ${pick(["steps(w)", "s"])};`,
  (e, body) => `{ let r = { x: ${e()}, y: new Point(u, v) }, get = () => r.y.x; ${body()} r.y.x = ${e()}; ${body()} w = get() + r.x; }`,
  (e, body) => `{ const r = new Heir(u, 0); for (let i = 0; i < 3; i++) { r.y += ${e()}; ${body()} } v = r.both; }`,
  (e) => `for (let i = 0; i < 3; i++) w = ((n) => n + i++)(${e()});`,
  (e) => pick([`q = p;`, `delete p.z;`, `p[key] = ${e()};`, `q = new Twin(${e()}, 1);`]),
  (e, body) => `for (${pick(["w", "const c"])} of ${pick(ITERABLES)}) { ${body()} if (${test(e)} || ++fuel > 40) ${pick(["break", "return u"])}; }`,
  (e, body) => `for (const [i, c] of ${pick(["pairs", "words.entries()", "s.entries()", "Object.entries(o)"])}) { ${body()} if (++fuel > 40) break; }`,
  (e) => `[${pick(["u, v", ", w", `u = ${e()}, , v`, "u, ...list"])}] = ${pick(ITERABLES)};`,
  (e) => `${pick(["pairs", "members"])}.forEach((x, y) => { u = x + y; });`,
  (e) => `({ x: u = ${e()}, y: v } = ${pick(["o", "a"])});`,
];

function statement(depth) {
  const body = () => several(2, () => statement(depth - 1)).join("\n");
  return STATEMENTS[below(depth > 0 ? STATEMENTS.length : 4)](() => expression(below(3) + 1), body);
}

function mix(scalars, variety) {
  const some = (items) => `[${several(variety, () => `() => (${pick(items)})`)}]`;
  return `[${[some(pick(scalars)), some(pick(scalars)), some(pick(scalars)), some(OBJECTS), some(ARRAYS), some(FUNCTIONS)]}]`;
}

function subject(kind) {
  pauses = [...(kind.includes("async") ? ["await"] : []), ...(kind.includes("*") ? ["yield"] : [])];
  const statements = several(5, () => statement(2)).join("\n");
  pauses = [];
  return statements;
}

// How each kind of function is run to its end. A generator is now and then told to throw or return.
const resumptions = (wait) => `{ const run = subject(a, b, c, o, s, f);
  for (let n = 0, step; !step?.done; n++)
    note((step = ${wait} run[turn % 29 === n + 9 ? "throw" : turn % 31 === n + 9 || n > 40 ? "return" : "next"](n & 1 ? a : n)).value); }`;
const DRIVERS = { function: "note(subject(a, b, c, o, s, f));", "async function": "note(await subject(a, b, c, o, s, f));",
  "function*": resumptions(""), "async function*": resumptions("await") };

function program() {
  const kind = pick(["function", "function", ...Object.keys(DRIVERS)]);
  const strict = pick(["", "", '"use strict";']);
  const phases = [`[() => {}, ${mix(below(2) ? [INTEGERS] : SCALARS, 3)}]`];
  for (let i = 0; i < 3; i++)
    phases.push(`[() => { ${below(2) ? pick(CHANGES) : ""} }, ${mix(below(2) ? [INTEGERS, EDGES] : SCALARS, 3)}]`);
  return `let total = 0, limit = 3, text = "weft-text";
    function Point(x, y) { this.x = x; this.y = y; }
    Point.prototype.sum = function () { return this.x + this.y; };
    class Child extends Point { constructor(x) { super(x, 1); this.z = x; } }
    class Twin { constructor(x, y) { this.y = y; this.x = x; } sum(k) { return this.x - k; } get both() { return this.x * this.y; } }
    class Heir extends ${pick(["Point", "Twin"])} { ${pick(["", "z = 1;"])} get both() { return super.both + this.y; } }
    var figures = [new Point(1, 2), new Twin(3, 4), new Heir(5, 0.5), new Child(6), { x: 1, sum: Math.abs }, new Twin(0, 1), { y: 0, x: 2, sum() { throw 1; } }, { w: 0, x: 3 }];
    var doubles = new Float64Array(new Int32Array([-1, -1, 5, -6 << 16]).buffer);
    function guarded(a, b) { try { if (a > 2) throw a; return a.x.y; } catch (error) { return typeof error + b; } finally { total++; } }
    function tally(n) { return (k) => n += k; }
    function shifted() { ${pick(["", "arguments[0] = 1;", "arguments.length = 1;", "total++;"])} return ${pick(["mixed", "count", "table[total & 1]"])}.apply(this, arguments); }
    function Wrapper() { this.start.apply(this, arguments); }
    Wrapper.prototype = { start(x, y) { this.x = x; this.y = y; }, sum() { return 1; } };
    var shared = { x: 2, y: 3 }, space = { scale: 2, twice: (v) => v + v, inner: { depth: 1, of: shared } }, adder = (n) => (v) => v + n;
    var p = new Point(0, 1), q = new Twin(1, 0), table = [adder(1), adder(0.5), guarded, (v) => -v, Math.abs, count, tally(0), (v) => v.x];
    var singles = new Float32Array(4), words = new ${pick(TYPED)}Array(4), bytes = new Uint8ClampedArray(4);
    function helper(a, b = 2) { var c = 1, u = a, v = 0, w = 0, i = 1, o = shared, s = words, f = Math.abs;
      var local = f, helper = f, gauge = {}, bound = f, forward = f, shifted = f; return ${expression(2)}; }
    function mixed(a, b) { var c = 2, u = b, v = 1, w = 0, i = 0, o = shared, s = singles, f = helper, local = f;
      var gauge = {}, module = {}, bound = f, forward = f, shifted = f; return ${expression(2)}; }
    class Gauge { get level() { return this.raw + limit; } set level(a) { this.raw = mixed(a, total) % 999; } }
    var gauge = Object.assign(new Gauge(), { raw: 0 }), module = { get value() { return total * limit; } };
    var bound = ${pick(["mixed", "count", "rest"])}.bind(${pick(["shared", "1, 2", "null, 0.5, 3"])}), key = "y";
    function forward() { return ${pick(["mixed", "count", "rest"])}.apply(this, arguments); }
    function count() { return arguments.length + arguments[${below(3)}]; }
    function rest(...all) { return all.length + all[0]; }
    function relay(a, ...others) { return ${pick(["mixed", "count", "rest"])}(...others, a); }
    function short(s) { return s.length > 99 ? [] : s; }
    var fuel, pairs = new Map([[0, 1], ["a", 0.5], [2, 3]]), members = new Set([1, "x", 0.5]);
    var upTo = (end, n = 0) => ({ [Symbol.iterator]() { return this; }, next: () => ({ value: n, done: n++ >= end }), return: () => (total++, {}) });
    function receiver() { return typeof this; }
    class Account { #sum = 1; x = limit; static #made = 0;
      constructor(a) { this.#sum += a; Account.#made++; }
      get #twice() { return this.#sum + this.#sum; }
      #scaled(a) { return this.#twice * a; }
      worth() { return this.#scaled(Account.#made & 3); }
      static add(o, a) { return o.#sum = a ?? o.#sum; }
      static has(o) { return #scaled in o; } }
    class Savings extends Account { y = this.x; ${pick(["", "constructor(a) { super(a); }"])} worth() { return super.worth() + this.y; } }
    var account = new Account(0);
    function* steps(a) { try { for (let n = 0; n < 3; n++) a = (yield a) ?? a + n; } finally { total++; } }
    ${kind} subject(a, b, c, o, s, f) { ${strict}
      var u = ${pick(["a", "0", "1"])}, v = ${pick(["b", "0.5", "1"])}, w, i = 2, list = [], p = o, q = new Point(a, b), local = ${pick(["(x) => x + u", "f", "helper"])};
      ${subject(kind)}
      return [u, v, w, p.x, q.y].concat(list);
    }
    for (const { 0: change, 1: kinds } of new Set([${phases.join(",\n")}])) {
      change();
      for (let turn = 0; turn < calls; turn++) {
        const { 0: a, 1: b, 2: c, 3: o, 4: s, 5: f } = Array.from({ length: 6 }, (_, k) => kinds[k][(turn >> k % 3) % kinds[k].length]());
        total = fuel = gauge.raw = turn & 7;
        if (typeof counter !== "number" || turn % 8 === 0) counter = 0;
        try { ${DRIVERS[kind]} } catch (error) { note(error instanceof Error ? error.name : error); }
        note([total, counter, gauge.raw, o && Object.keys(o).length, s[1], singles[1], words[1], bytes[1]]);
      }
    }`;
}

let digest;
function spell(value) {
  if (Array.isArray(value)) return Array.from({ length: value.length }, (_, i) => spell(value[i])).join();
  if (typeof value === "function" || (typeof value === "object" && value)) return typeof value;
  return Object.is(value, -0) ? "-0" : typeof value + value;
}
const { charCodeAt } = String.prototype, { floor } = Math;
function note(value) {
  const text = spell(value);
  if (show) print(text.slice(0, 300));
  for (let i = 0; i < text.length && i < 300; i++) digest = (Math.imul(digest, 31) + charCodeAt.call(text, i)) | 0;
}

const AsyncFunction = (async () => {}).constructor, generators = Object.getPrototypeOf(function* () {}).prototype;
const { next } = generators, { values, map } = Array.prototype;
const arrayIterators = Object.getPrototypeOf([].keys()), step = arrayIterators.next;

(async () => {
  for (let seed = Number(first); seed <= Number(last); seed++) {
    state = Math.imul(seed, 0x9e3779b1);
    digest = globalThis.counter = 0;
    const text = program();
    if (show) print(text);
    await new AsyncFunction("calls", "note", "generators", "next", "arrayIterators", "step", text)(
      Number(calls), note, generators, next, arrayIterators, step);
    arrayIterators.next = step;
    delete arrayIterators.return;
    delete Object.prototype.z;
    Object.assign(Array.prototype, { map, constructor: Array });
    Array.prototype[Symbol.iterator] = values;
    generators.next = next;
    delete Object.prototype[-1];
    Array.prototype.length = 0;
    String.prototype.charCodeAt = charCodeAt;
    Math.floor = floor;
    print(seed, digest);
  }
})();
