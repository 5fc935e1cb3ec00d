// What compiled code may have taken for granted changes under it: in the middle of a loop, behind a
// call, or through another name. In each case `late` turns true once the code is hot.
const TURNS = many(6000);
function watch(setup, step) {
  const source = `${setup}; var seen = [];
    for (var i = 0; i < ${TURNS}; i++) { var late = i >= ${TURNS - 3}, r = ${step}; if (i >= ${TURNS - 4}) seen.push(r) }
    return seen`;
  print(step, "gives", outcome(new Function(source)));
}

// Memory under two names.
watch("var b = new ArrayBuffer(8), u = new Uint8Array(b), w = new Int32Array(b)", "(w[0] = i, u[1] = 7, w[0] + u[0])");
watch("var f = new Float64Array(1), w = new Int32Array(f.buffer)", "(w[0] = -1, w[1] = late ? -1 : 5, [f[0], typeof f[0]])");
watch("var f = new Float32Array(1), w = new Int32Array(f.buffer)", "(w[0] = late ? -1 : 0, [f[0], -f[0], f[0] + 1])");
watch("var u = new Uint8Array(8), v = new DataView(u.buffer)", "u[0] + (v.setUint8(0, i), u[0]) + (u.fill(3), u[0])");
watch("var p = { x: 1 }, q = { x: 2 }; function f(a, b) { a.x = 3; b.x = 4; return a.x }", "f(p, late ? p : q)");
watch("var p = { x: 1 }; function f(k) { p.x = 3; p[k] = 4; return p.x }", "f(late ? 'x' : 0)");
watch("var p = [1], q = [2]; function f(a, b) { a[0] = 3; b.pop(); var x = a[0]; b.push(5); return x }", "f(p, late ? p : q)");
watch("function f(a) { arguments[0] = 2; return a }", "late ? f() : f(1)");
watch("function g(all) { all[0] = 9 } function f(a, l) { if (l) g(arguments); return a }", "f(1, late)");
watch("function f(a) { 'use strict'; a = 2; return g.apply(0, arguments) } function g(x) { return x }", "f(late ? 'x' : 1)");
watch("function f(a) { a = 2; return g.apply(0, arguments) } function g(x) { return x }", "late ? f() : f(1)");
watch("function f(l) { if (l) arguments.length = 0; return g.apply(0, arguments) } function g(x) { return x }", "f(late)");
watch("var n = 1; function bump(l) { if (l) n = 'n' }", "n + (bump(late), n)");
watch("var n = 1, o = { valueOf() { n++; return 1 } }", "n + (late ? o : 1) * 2 + n");
watch("function f(l) { var n = 1; eval(l ? 'n = 2.5' : ''); return n }", "f(late)");
watch("function f(o) { var n = 1; with (o) n++; return n }", "f(late ? { n: 5 } : {})");

// Arrays that change while they are read.
const SUM = "function sum(a, f) { for (var s = 0, k = 0, n = a.length; k < n; k++) { s += a[k]; f(a) } return s }";
for (const change of ["a.length = 1", "a.shift()", "a.unshift(9)", "a[2] = 'x'", "delete a[2]", "a[5000] = 1", "a.reverse()",
                      "Object.defineProperty(a, 2, { get: () => 50, configurable: true })"])
  watch(SUM, `sum([1, 2, 3], (a) => late && (${change}))`);
watch("function f(a) { var s = 0; for (var x of a) { s += x; if (late && s < 9) a.push(4) } return s }", "f([1, 2])");
watch("function f(a) { a.push(1); a[0] = 5; return a }", "outcome(() => f(late ? Object.seal([0]) : [0]))");
watch("function f(o) { var s = ''; for (var k in o) { s += k + o[k]; if (late) delete o.b } return s }", "f({ a: 1, b: 2, c: 3 })");
watch("function f(a, ...r) { return [arguments.length, r] } function g(l) { return l ? f(1, 2) : f() }", "g(late)");
watch("var a = [1, , 3], base = []; Object.setPrototypeOf(a, base)", "(late && (base[1] = 8), a[1])");

// Objects, prototypes and globals.
const CLASSES = "class A { m() { return 1 } get g() { return 2 } } class B extends A { m() { return super.m() + 1 } } var b = new B";
for (const change of ["A.prototype.m = () => 0.5", "b.m = () => 'own'", "delete B.prototype.m", "b.__proto__ = A.prototype",
                      "Object.defineProperty(B.prototype, 'g', { value: 7 })", "Object.setPrototypeOf(B.prototype, { m: () => 9 })"])
  watch(CLASSES, `[b.m(), late && !(${change}), b.m(), b.g, b instanceof A]`);
watch("function P() { this.x = 1 }", "(late && Object.defineProperty(P.prototype, 'x', { value: 5 }), new P().x)");
watch("function P(r) { this.x = 1; return r }", "new P(late ? { x: 2 } : 3).x");
watch("var o = { x: 1 }", "(late && Object.freeze(o), ++o.x + o.x)");
watch("var o = { a: 1, x: 2 }", "(late && delete o.a, o.x + ('a' in o))");
for (const change of ["Object.seal(r0)", "r0.x = 1, delete r0.x", "Object.create(r0).test"])
  watch(`const r0 = /a/g, where = () => r0.lastIndex; ${change}`, "(late && r0.test('aaa'), where())");
watch("setting = 1", "(late && delete globalThis.setting, typeof setting)");
watch("other = 1", "other + (late && (globalThis['oth' + 'er'] = 5), other)");
watch("third = 1", "third + (late && Object.assign(globalThis, { third: 5 }), third)");
watch("var abs = Math.abs", "[late && !(Math.abs = () => 4), Math.abs(-1), !(i === 5999 && (Math.abs = abs))]");
watch("var make = (n) => () => n++, f = make(0), g = make(0.5)", "(late ? g : f)()");

// Leaving compiled code with work half done.
watch("function f(a) { var n = 0; try { n++; n += a.x.y; n++ } catch (e) { n += 10 } finally { n *= 2 } return n }", "f(late ? {} : { x: { y: 1 } })");
watch("function f(a) { for (var k = 0; k < 3; k++) try { if (k === a) return k; continue } finally { if (a > 1) break } return -k }", "f(late ? 2 : 1)");
watch("var n = 0; function g(x) { n++; return x + 1 } function f(x) { return g(x) + g(x) + n }", "f(late ? 2147483647 : 1)");
watch("function P(x) { this.a = x; this.b = x * x; this.c = arguments.length }", "Object.values(new P(late ? 1e5 : 2, 0))");
watch("var o = { set x(v) { this.y = v * v; return 1 } }", "[o.x = late ? 1e5 : 2, o.y]");
watch("function f(l) { if (l) g(); let x = 1; function g() { return x } return g() }", "outcome(() => f(late))");
watch("function f(x) { var a = x, b = 1.5; for (var k = 0; k < 3; k++) [a, b] = [b, a + 1]; return [a, b] }", "f(late ? 's' : 1)");
watch("function f(x) { var all = []; for (let k = x; k < x + 2; k++) all.push(() => k); return all[0]() + all[1]() }", "f(late ? 2147483647 : 1)");
watch("function f(n) { return n > 0 ? f(n - 1) + 1 : n }", "outcome(() => f(late ? 1e7 : 3))");
watch("function f(s, k) { return [s.charCodeAt(k), s[k], s.charAt(k)] }", "f(late ? ['\\u20acb', '', 'a'.repeat(30) + i][i % 3] : 'ab', late ? i % 2 * 31 : 0)");
