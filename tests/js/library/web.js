const bytes = (...values) => new Uint8Array(values);
const decoded = (label, options, ...pieces) => {
  const decoder = new TextDecoder(label, options);
  return pieces.map((piece, i) => outcome(() => decoder.decode(piece, { stream: i + 1 < pieces.length })));
};
function Failure(message) {
  this.name = "Failure";
  this.message = message;
  Error.captureStackTrace(this, Failure);
}
function fails() { return new Failure("oh"); }

show(
  () => [new TextEncoder().encode("a\xe9\u20ac\u{1f600}\ud800"), new TextEncoder().encode(), new TextEncoder().encoding],
  () => { const to = new Uint8Array(5); return [new TextEncoder().encodeInto("a\u20ac\u20ac", to), to]; },
  () => decoded("UTF8", {}, bytes(0xef, 0xbb), bytes(0xbf, 0x61, 0xf0, 0x9f), bytes(0x98), bytes(0x80, 0xef, 0xbb, 0xbf, 0xe2, 0x82)),
  () => decoded(undefined, { ignoreBOM: true }, bytes(0xef, 0xbb, 0xbf, 0xc0, 0x80, 0xed, 0xa0, 0x80, 0xf4, 0x90, 0xe2, 0x82, 0x41).buffer),
  () => [decoded("utf-8", { fatal: true }, bytes(0xff)), decoded("utf-8", { fatal: true }, bytes(0xc3), undefined), decoded("utf-8", {}, "text")],
  () => [decoded("utf-16le", {}, bytes(0xff, 0xfe, 0x3d), bytes(0xd8, 0), bytes(0xde, 0, 0xdc)), decoded(" utf-16be ", {}, new DataView(bytes(9, 0, 0x41).buffer, 1))],
  () => [decoded("latin1", {}, bytes(0x80, 0x9f, 0xe9)), new TextDecoder("ascii").encoding, outcome(() => new TextDecoder("klingon"))],
  () => ["", "a", "ab", "abc\xff", "\u0100"].map((text) => outcome(() => btoa(text))),
  () => ["YQ==", "YQ", " Y W\nI= ", "YQ=", "Y", "Y*", "YQ==YQ==", "===="].map((text) => outcome(() => atob(text))),
  () => { const a = { list: [1, , 2n] }; a.self = a; a.again = a.list; const b = structuredClone(a); return [b !== a, b.self === b, b.again === b.list, b.list]; },
  () => structuredClone([new Date(5), /a/g, new String("s"), new (class { x = 1; get y() { return 2; } })()]).map((x) => spell(x instanceof Date ? +x : x)),
  () => { const key = {}, [map, set] = structuredClone([new Map([[key, 1]]), new Set([key])]); return [map.get([...set][0]), map.has(key)]; },
  () => { const e = structuredClone(Object.assign(new RangeError("r", { cause: [1] }), { more: 1 })); return [e instanceof RangeError, e.message, e.cause, e.more]; },
  () => { const a = bytes(1, 2), [b, c] = structuredClone([a, a.subarray(1)], { transfer: [a.buffer] }); return [a.length, b, c, b.buffer === c.buffer]; },
  () => [print, Symbol(), new WeakMap(), new Proxy({}, {}), { f() {} }].map((value) => outcome(() => structuredClone(value))),
  () => fails().stack.split("\n").slice(0, 2).map((line) => line.trim().split(" ").slice(0, 2))
);

(async () => {
  async function* slowly() { try { yield 1; yield 2; } finally { print("closed"); } }
  print(spell(await Array.fromAsync(slowly(), async (n, i) => n * 10 + i)), spell(await Array.fromAsync([Promise.resolve(1), 2])));
  print(spell(await Array.fromAsync({ length: 2, 0: Promise.resolve("a") })), await Array.fromAsync(slowly(), () => null.x).catch((e) => e.name));

  const cells = new Int32Array(new SharedArrayBuffer(8));
  const waits = [Atomics.waitAsync(cells, 0, 0), Atomics.waitAsync(cells, 0, 0, 1), Atomics.waitAsync(cells, 1, 5), Atomics.waitAsync(cells, 1, 0, 1e6)];
  setTimeout(() => {}, 50); // node does not stay for a wait alone
  print(Atomics.notify(cells, 0, 1), Atomics.notify(cells, 1), await Promise.all(waits.map((wait) => wait.value)));
})();
