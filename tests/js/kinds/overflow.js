// Integer arithmetic leaves the 32-bit range, whatever it is written as and wherever its result goes.
const MAX = 2147483647, MIN = -2147483648;
const edges = [[MAX, 1], [MIN, 1], [MIN, -1], [0, MIN], [MAX, MAX], [MIN, MIN], [65536, 65536], [-1, 0], [7, 2]];
for (const operator of ["+", "-", "*", "/", "%", "<<", ">>", ">>>"]) {
  surprise(`return a ${operator} b`, [12, 4], edges);
  surprise(`a ${operator}= b; return a`, [12, 4], edges);
  surprise(`return (a ${operator} b) | 0`, [12, 4], edges);
  surprise(`var o = { x: a }; o.x ${operator}= b; return o.x`, [12, 4], edges);
}
["return ++a", "return --a", "a++; return a", "return [a--, a]", "return -a", "return Math.abs(a)", "return a + 1 > a",
 "return (a + b) / 2", "return (a + b) >> 1", "return a * b * b | 0", "return (a >>> 0) + b", "return a >>> 0 < b >>> 0",
 "return (a >>> 0) % (b >>> 0)", "return Math.pow(a, 2)", "return Math.floor(a * 1.5)", "return Math.round(a * 1.5)",
 "var u = new Uint32Array(1); u[0] = a; return u[0] + b", "var v = [a]; v[0] -= b; return v[0]",
 "var sum = 0; for (var i = 0; i < 4; i++) sum += a; return sum",
 "var n = 0; for (var i = a - 2; i <= a; i++) n++; return [n, i]",
].forEach((body) => surprise(body, [12, 4], edges));

let rising = 0, product = 1;
for (let i = 0; i < many(30000); i++) {
  rising += 100000;
  product = (product * (i < 29990 ? 1 : 65599)) % 4294967291;
}
print(rising, product);
