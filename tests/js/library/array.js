class List extends Array {}
const changed = (array, change) => [change(array), array];
show(
  () => [Array(3), Array(1, 2), Array("3"), Array.of(3), Array.from("ab", (x, i) => x + i), Array.from({ length: 1 })],
  () => Array(1.5),
  () => [[1, , 3].concat([4, , ], 5), [1, , 3].slice(1), [1, , 3].map((x) => 2 * x), [1, , 3, 4].reverse()],
  () => [changed([1, 2, 3, 4], (a) => a.splice(1, 2, "x")), changed([1, 2], (a) => a.splice(-1, 0, 7, 8)), changed([1, 2], (a) => a.splice(0))],
  () => [changed([1, , 3], (a) => a.shift()), changed([1], (a) => a.unshift(2, 3)), changed([], (a) => a.pop())],
  () => changed({ length: 2, 1: "b" }, (o) => [].unshift.call(o, "a")),
  () => Object.freeze([1]).push(2),
  () => [[3, , undefined, 10, 2].sort(), ["bb", "c", "aa", "d"].sort((a, b) => a.length - b.length)],
  () => changed([1, 2, 3], (a) => a.map((x) => (a.pop(), x))),
  () => changed([1, 2, 3], (a) => a.slice({ valueOf: () => (a.length = 1) })),
  () => [[NaN].indexOf(NaN), [NaN].includes(NaN), [1, 2, 1].lastIndexOf(1, -2), [, 1].indexOf(undefined), [0].indexOf(-0)],
  () => [[1, 2, 3].reduceRight((a, b) => a + "" + b), [, 1].findIndex((x) => !x), [1, 2, 3, 4].copyWithin(1, 0), Array(3).fill(7, 1)],
  () => [].reduce(() => 1),
  () => { const a = [1, null]; a.push(a); return a.join("-"); },
  () => [new List(1, 2).map((x) => x) instanceof List, List.from([1]).slice() instanceof List, [...["a"].entries()]],
  () => { Array.prototype[1] = "inherited"; const a = [0, , 2].slice(); delete Array.prototype[1]; return a; },
  () => [new Uint8Array([1, 256, -1]), new Int8Array(new Uint8Array([200])), Float32Array.of(0.1), Uint8Array.from(new Set([1, 2]))],
  () => changed(Uint8Array.of(1, 2, 3, 4), (a) => a.set(a.subarray(0, 3), 1)),
  () => changed(Uint8Array.of(1, 2, 3, 4), (a) => new Uint16Array(a.buffer).set(a.subarray(0, 2))),
  () => [Float64Array.of(NaN, 10, 0, -0, 2).sort(), new Int16Array(7).fill(-2, 1, -1), Int32Array.of(1, 2, 3).reverse()],
  () => [[1], [0, 9], [10]].map((range) => outcome(() => new Uint16Array(new ArrayBuffer(8), ...range))),
  () => { const v = new DataView(new ArrayBuffer(9), 1); v.setFloat32(1, 1.5); return [v.getUint16(1), v.getInt16(1, true), new Uint8Array(v.buffer.slice(1, 4))]; },
  () => new DataView(new ArrayBuffer(4)).getInt32(1),
  () => { const f = new Float64Array(new Int32Array([-1, -1]).buffer); return [f[0], typeof f[0], new DataView(f.buffer).getFloat64(0)]; }
);
