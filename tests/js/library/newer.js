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
