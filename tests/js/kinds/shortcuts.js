// Short cuts that rest on a guess about the library, a class or a string, each when the guess fails.
function hot(step) {
  let last;
  for (let i = 0; i < many(3000); i++) last = step(i);
  return last;
}

class Up { move(k) { return k + 1; } }
class Down { constructor() { this.by = 2; } move(k) { return k - this.by; } }

function classThatNoTestKnows() {
  const known = [new Up(), new Down()];
  const strangers = [{ by: 7, move: Down.prototype.move }, { move: () => "own" }, { by: 1 }, "text", null];
  return strangers.map((stranger) => {
    const log = [], step = new Function("log", "o", "k", "log.length = 0; log.push(k); return o.move(k) + o.move(3)");
    hot((i) => step(log, known[i & 1], i));
    return [outcome(() => step(log, stranger, 5)), log.length];
  });
}

var Mode = { READ: 1, WRITE: 2 };
function enumerationChanges() {
  const writes = (mode) => mode === Mode.WRITE;
  return [() => (Mode.WRITE = 3), () => delete Mode.WRITE, () => (Mode = { WRITE: 2 })].map((change) => {
    hot(writes);
    change();
    return [writes(2), writes(3), writes()];
  });
}

function stringsWithOneBeginning() {
  return ["a", "\u03c0", "0123456789"].map((piece) => {
    let text = "", wrong = 0;
    const kept = [];
    for (let i = 1; i <= many(1000); i++) {
      const before = text;
      text += piece;
      kept.push([i, before + "x", text, i % 7 ? text : text + "\u03c9", text + piece]);
    }
    for (const [i, fork, whole, widened, next] of kept) {
      const expected = piece.repeat(i);
      wrong += fork !== piece.repeat(i - 1) + "x" || whole !== expected || !widened.startsWith(expected) || next !== expected + piece;
    }
    return wrong;
  });
}

function partsAtEveryPlace() {
  let wrong = 0;
  for (const filler of ["-", "\u03c0"])
    for (const part of ["a", "ab", "a-b", "\u03c9"])
      for (let length = 0; length < many(70); length++)
        for (let at = 0; at <= length; at++) {
          const text = filler.repeat(at) + part + filler.repeat(length - at);
          wrong += text.indexOf(part) !== at || text.indexOf(part, at) !== at || text.indexOf(part, at + 1) !== -1;
        }
  return wrong;
}

function classesOfOneConstructor() {
  const define = (keys) => function () { for (const key of keys) this[key] = key; };
  const classes = [define([]), define(["a"]), define([..."abcdefghijkl"])];
  return classes.map((Class) => Object.keys(hot((i) => Object.assign(new Class(), { late: i, later: i }))).length);
}

function mappedArguments() {
  const list = (...all) => all.join();
  function forward(change, a, b) { change(arguments); a = a + 1; return list.apply(null, [].slice.call(arguments, 1)) + list.apply(null, arguments).slice(-5); }
  const changes = [(all) => (all[2] = "w"), (all) => delete all[1], (all) => (all.length = 2), (all) => Object.defineProperty(all, 2, { get: () => "g" }), Object.freeze];
  return changes.map((change) => (hot(() => forward(Object, 1, 2, 3)), forward(change, 1, 2, 3)));
}

function keysThatLookLikeIndices() {
  const table = { " ": 1, "": 2, "01": 3, 4294967295: 4, 7: 5, "-1": 6 }, read = (key) => [table[key], key in table];
  return hot(() => [" ", "", "01", "4294967295", "7", "-1", "1"].map(read));
}

function libraryChanges() {
  const cut = (list) => list.slice(1), swap = (text) => text.replace(/a/, "b"), { exec } = RegExp.prototype;
  Array.prototype.added = RegExp.prototype.added = 1;
  hot(() => [cut([1, 2]), swap("a")]);
  class Other extends Array {}
  Object.defineProperty(Array, Symbol.species, { get: () => Other });
  RegExp.prototype.exec = () => null;
  const results = [cut([1, 2]) instanceof Other, swap("a")];
  RegExp.prototype.exec = exec;
  delete Array[Symbol.species];
  return [...results, cut([1, 2]) instanceof Other, swap("a")];
}

surprise("return parseInt(a)", [5], [[-7], [2.5], [-0], [-0.5], [1e21], [1e-7], ["0x10"], [null], [{ toString: () => "3" }]]);
surprise("a[a.length] = b; return a.length > 2 || a", [[], 1], [[[], 2], [[1], 2], [Object.freeze([1]), 2], [[, ], 3], [{ length: 1 }, 2]]);
show(() => classThatNoTestKnows(), () => enumerationChanges(), () => stringsWithOneBeginning(), () => partsAtEveryPlace(),
  () => classesOfOneConstructor(), () => mappedArguments(), () => keysThatLookLikeIndices(), () => libraryChanges());
