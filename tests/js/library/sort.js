// Long and short inputs, against a comparator that states the order.
let seed = 3;
const random = (limit) => (seed = (seed * 48271) % 2147483647) % limit;
const agree = (a, b) => a.length === b.length && a.every((x, i) => Object.is(x, b[i]));
const numerically = (a, b) => isNaN(a) - isNaN(b) || (a === b ? Object.is(b, -0) - Object.is(a, -0) : a - b || 0);
const RARE = [NaN, -NaN, 0, -0, Infinity, -Infinity, 5e-324, -5e-324, 4294967295, -2147483648];

for (const type of ["Int8", "Uint8Clamped", "Uint16", "Int32", "Uint32", "Float32", "Float64"])
  print(type, [0, 1, 9, 64, 65, 700].map((length) => {
    const array = globalThis[type + "Array"].from({ length }, () => (random(4) ? (random(2e9) - 1e9) / Math.pow(7, random(12)) : RARE[random(10)]));
    return agree(array.slice().sort(), array.sort(numerically));
  }));

const texts = Array.from({ length: 2000 }, () => Array.from({ length: random(12) }, () => "aaaaab\0\xfe\xff\u0100\uffff"[random(11)]).join(""));
print(agree(texts.slice().sort(), texts.sort((a, b) => (a > b) - (a < b))));
show(() => Float64Array.of(NaN, 1, -0, 0, -0, -Infinity).sort(), () => [10, 9, , undefined, "1", true, -1].sort());
