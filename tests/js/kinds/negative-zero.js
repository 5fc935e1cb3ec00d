// Every way to get -0 from integers, and every use that can tell it from 0.
const zeros = [[0, -7], [-7, 0], [0, 0], [-0, 3], [-0, -0], [-6, 3], [-2147483648, -1], [-0.25, 1]];
["a * b", "a / b", "a % b", "-a", "-a * b", "a + b", "a - b", "a * -1", "a * 0", "a % 2", "a % 1", "a / -1", "+a",
 "Math.round(a)", "Math.ceil(a)", "Math.floor(a)", "Math.trunc(a)", "Math.abs(a)", "Math.sign(a)", "Math.sqrt(a * 0)",
 "Math.min(a, b)", "Math.max(a, b)", "Math.min(a, -a)", "Math.fround(a)", "Math.imul(a, b)", "Math.pow(a, 3)",
].forEach((expression) => surprise("return " + expression, [12, 4], zeros));

["return 1 / (a * b)", "return Math.atan2(a * b, -1)", "return Object.is(a * b, -0)", "return (a * b) | 0",
 "return '' + a * b", "return [5][a * b]", "return a * b + a * b", "return a * b - 0", "return a * b + 0",
 "return a * b === 0", "return a * b ? 1 : 2", "return [a * b][0]", "return { x: a * b }.x",
 "var f = new Float64Array(1); f[0] = a * b; return f[0]", "var f = new Float32Array(1); f[0] = a * b; return f[0]",
 "var x = 1; for (var i = 0; i < 3; i++) x = a * b; return x", "var x = a * b; return (() => x)()",
 "var x = a * b; return (x | 0) === 0 ? x : 1", "switch (a * b) { case 0: return 'zero'; default: return 'other' }",
].forEach((body) => surprise(body, [12, 4], [[0, -7], [0, 7]]));
