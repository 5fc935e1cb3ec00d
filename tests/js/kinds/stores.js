// Each typed array converts what is stored in its own way, also at a store that has seen only one type.
const values = [256, -1, 70000, -129, 2147483648, 4294967297, 1e21, 0.5, 1.5, 2.5, 254.5, 254.51, -0.9, -0, 16777217,
                NaN, Infinity, -Infinity, "17", "x", null, undefined, true, { valueOf: () => 300 }, Symbol()];
for (const type of ["Int8", "Uint8", "Uint8Clamped", "Int16", "Uint16", "Int32", "Uint32", "Float32", "Float64"]) {
  const array = new globalThis[type + "Array"](4);
  print(type);
  for (const usual of [7, 7.25])
    surprise("a[1] = b; return a[1]", [array, usual], values.map((value) => [array, value]));
  surprise("a[b] = 9; return a[b]", [array, 2], [4, -1, 1.5, -0, "2", 4294967298, NaN].map((index) => [array, index]));
  surprise("a[0] = 250; return [a[0] += b, a[0]++, a[0]]", [array, 1], [[array, 10], [array, -300.5]]);
  surprise("a[0] = b; return a[0]", [new Uint8Array(1), 7], [[array, 300], [array, -1.5]]);
}
