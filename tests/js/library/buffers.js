const resizable = (size) => new ArrayBuffer(size, { maxByteLength: 64 });
const measures = (view) => [view.length, view.byteOffset, view.byteLength, view[0]];
const big = (...texts) => texts.map(BigInt);

// First, while no buffer has changed: compiled code has taken these lengths and addresses for constants.
const fixed = new Int32Array(1000).fill(1);
function sum(array, turn) {
  let total = 0;
  for (let i = 0; i < 1000; i++) total += turn(i) + (array[i] | 0) + (fixed[i] | 0) + (array.length >> 9);
  return total;
}
for (let i = 0; i < 30; i++) sum(fixed, () => 0);
print(sum(fixed, (i) => (i === 600 && fixed.buffer.transfer(), 0)));

for (const [offset, length] of [[0], [8], [8, 4], [0, 0]]) {
  const buffer = resizable(32);
  const view = new Int16Array(buffer, offset, length);
  let total = 0;
  for (let i = 0; i < 4000; i++) {
    if (i % 50 === 0) buffer.resize((i * 7) % 65);
    view[i % 40] = i;
    total += (view[(i - 1) % 40] | 0) + view.length;
  }
  print(total);
}

show(
  () => { const b = resizable(8), all = new Uint16Array(b, 2), two = new Uint16Array(b, 2, 2).fill(7); return [9, 5, 1, 8].map((size) => (b.resize(size), [measures(all), measures(two)])); },
  () => { const b = resizable(4); new Uint8Array(b).fill(9); const c = b.transfer(6); return [b.detached, b.maxByteLength, new Uint8Array(c).slice(), c.resizable, c.transferToFixedLength().resizable]; },
  () => { const a = new Uint8Array(4); a.buffer.transfer(); return [measures(a), Object.keys(a), outcome(() => a.fill(0)), outcome(() => [...a]), outcome(() => a.buffer.slice())]; },
  () => { const b = resizable(4), v = new DataView(b, 2); b.resize(6); v.setFloat16(2, 1.5); const read = [v.byteLength, v.getUint16(2)]; b.resize(1); return [read, outcome(() => v.byteLength)]; },
  () => { const b = resizable(4), a = new Uint8Array(b).fill(1); return a.map((x) => (b.resize(2), x + 1)); },
  () => [outcome(() => resizable(65)), outcome(() => resizable(1).resize(65)), outcome(() => new ArrayBuffer(1).resize(1)), outcome(() => Object.freeze(new Uint8Array(resizable(0))))],
  () => { const s = new SharedArrayBuffer(2, { maxByteLength: 8 }), a = new Uint8Array(s); s.grow(4); return [a, s.growable, outcome(() => s.grow(2)), s.slice(1).byteLength, String(s)]; },
  () => [new Float16Array([1 / 3, 65519, 65520, 1 / (1 << 25), 1.5 / (1 << 24), -0, NaN, 2049, 2051]), Math.f16round(5.05)],
  () => [new BigInt64Array(big("-1", "9223372036854775808", "5")).sort(), BigUint64Array.from(big("-1", "2")).toSorted(), outcome(() => new BigInt64Array([1]))],
  () => [outcome(() => new Int8Array(new BigInt64Array(1))), new BigInt64Array(big("7")).indexOf(BigInt(7)), new DataView(new Uint8Array(8).fill(255).buffer).getBigUint64(0)],
  () => [new Uint8Array([1, 2, 3]).toReversed(), new Uint8Array([1, 2, 3]).with(-1, 256), outcome(() => new Uint8Array(1).with(1, 0))],
  () => { const a = new Int8Array([120]); return ["add", "sub", "and", "or", "xor", "exchange", "store", "load"].map((name) => Atomics[name](a, 0, 300.5)); },
  () => { const a = new Int32Array(new SharedArrayBuffer(4)); return [Atomics.compareExchange(a, 0, 0, 5), Atomics.wait(a, 0, 0), Atomics.wait(a, 0, 5, 1), Atomics.notify(a, 0)]; },
  () => [outcome(() => Atomics.add(new Float32Array(1), 0, 1)), outcome(() => Atomics.load(new Int8Array(1), 1)), outcome(() => Atomics.wait(new Int32Array(1), 0, 0, 0))]
);
