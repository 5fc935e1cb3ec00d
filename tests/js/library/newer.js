class Short extends Array {
  static get [Symbol.species]() { return function (length) { return { made: length }; }; }
}

show(
  () => [new Short(1, 2).map((x) => x), new Short(1, 2).slice(1)].map((made) => ({ ...made })),
  () => [Array[Symbol.species] === Array, Object.assign([1], { constructor: { [Symbol.species]: null } }).filter(Number)],
  () => Object.assign([], { constructor: { [Symbol.species]: 1 } }).concat(),
  () => [0].concat({ length: 2, 1: "b", [Symbol.isConcatSpreadable]: true }, Object.assign([5], { [Symbol.isConcatSpreadable]: false })),
  () => [[3, , 1].toReversed(), [3, , 1, 20].toSorted(), [1, 2, 3].toSpliced(1, 1, "a", "b"), [1, 2].with(-1, 5), outcome(() => [].with(0))],
  () => Object.keys(Array.prototype[Symbol.unscopables]),
  () => Object.entries(Object.groupBy([1, 2, 3, 4], (n, i) => (n % 2 ? "odd" : i))),
  () => ["a\ud800\u{10000}\udc00".toWellFormed(), "\u{10000}".isWellFormed(), "\udc00".isWellFormed(), "a".link('"b"'), "a".sup()],
  () => { const e = new AggregateError(new Set([1, 2]), "all", { cause: 3 }); return [e.errors, e.cause, String(e), e instanceof Error]; }
);

// Counts up for ever, and notes each call.
function counter(log) {
  let n = 0;
  return Iterator.from({ next: () => (log.push("next"), { value: n++ }), return: () => (log.push("return"), {}) });
}
const logged = (action) => ((log) => [outcome(() => action(counter(log))), log.join()])([]);
const odd = new Set([1, 3, 5]);
const small = { size: 2, has: (n) => n < 3, keys: () => [2, 1].values() };

show(
  () => logged((all) => all.drop(1).filter((n) => n % 2).map((n, i) => n * 10 + i).take(2).toArray()),
  () => [[...odd.values().drop(2)], Iterator.from(Object.setPrototypeOf(odd.keys(), { next: odd.keys().next })).next()],
  () => logged((all) => all.flatMap((n) => Array(n).fill(n)).find((n, i) => i === 2)),
  () => [logged((all) => all.some((n) => n)), logged((all) => all.every((n) => n)), logged((all) => all.take(3).reduce((a, b) => a + b))],
  () => [logged((all) => all.map(() => null.x).next()), logged((all) => all.flatMap(String).next()), logged((all) => all.map(Number).return())],
  () => { const helper = [1].values().map(() => helper.next()); return [outcome(() => helper.next()), helper.next()]; },
  () => [outcome(() => [].values().take(-1)), outcome(() => new Iterator()), String(new (class extends Iterator {})()), [...Iterator.from("ab")]],
  () => ["union", "intersection", "difference", "symmetricDifference"].map((name) => [[...odd[name](small)], [...new Set([1])[name](small)]]),
  () => ["isSubsetOf", "isSupersetOf", "isDisjointFrom"].map((name) => [odd[name](small), new Set([1, 2])[name](small), new Set([7])[name](small)]),
  () => [outcome(() => odd.union([1])), outcome(() => odd.union({ ...small, size: -1 }))],
  () => [...Map.groupBy("abca", (letter) => (letter < "b" ? -0 : odd))],
  () => { const key = Symbol(); return [new WeakMap([[key, 1]]).get(key), outcome(() => new WeakSet([Symbol.for("a")]))]; }
);
