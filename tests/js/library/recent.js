// Weak collections, and the methods newer than ES2015: what the corpus leaves out.
const key = {}, frozen = Object.freeze([]);
function chain(length) {
  const next = new WeakMap(), first = {};
  for (let i = 0, link = first; i < length; i++) next.set(link, (link = { i, ballast: Array(40) }));
  let sum = 0;
  for (let link = next.get(first); link; link = next.get(link)) sum += link.i;
  return sum;
}
show(
  () => [new WeakMap([[key, 1], [frozen, 2], [key, 3]])].map((m) => [m.get(key), m.get(frozen), m.get({}), m.get(1)]),
  () => [new WeakSet([key])].map((s) => [s.has(key), s.delete(key), s.delete(key), s.has(key), s.add(key).has(key), s.has(1)]),
  () => new WeakMap().set("text", 1), () => new WeakSet([1]), () => new WeakMap([1]), () => WeakMap(),
  () => WeakMap.prototype.has.call(new WeakSet(), key), () => Map.prototype.has.call(new WeakMap(), key),
  () => [String(new WeakMap()), String(new WeakSet()), new (class extends WeakMap {})().set(key, 4).get(key)],
  () => chain(many(100000)),
  () => [0, -1, 2, 3, -3, -4, NaN, 1.9, -Infinity].map((i) => [[5, 6, 7].at(i), "abc".at(i), Int8Array.of(1, 2, 3).at(i)]),
  () => [[1, 2, 3, 4].findLast((x) => x % 2), [1, , 3].findLastIndex((x) => !x), Int8Array.of(1).findLastIndex(isNaN)],
  () => [undefined, 0, 2, Infinity, -1].map((depth) => [1, , [2, , [3, [4]]], "ab", { length: 1 }].flat(depth)),
  () => [1, , 2].flatMap(function (x, i, all) { return [x, [i, all.length, this.n]] }, { n: 9 }), () => [].flatMap(),
  () => [[]].map((a) => (a.push(a), a.flat(Infinity))),
  () => Object.fromEntries(new Map([["a", 1], [2, 3], ["__proto__", 4]])), () => Object.fromEntries([1]), () => Object.fromEntries(),
  () => [Object.hasOwn("a", 0), Object.hasOwn({}, "toString")], () => Object.hasOwn(null, "a"),
  () => JSON.stringify(Object.getOwnPropertyDescriptors(Object.defineProperty([7], "a", { get() {} })))
);
