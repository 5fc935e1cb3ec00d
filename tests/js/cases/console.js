// console.log shows what an object holds, as node's does.
class Point { constructor(x) { this.x = x; } }
class Stack extends Array {}
const loop = { name: "loop", list: [] };
loop.list.push(loop);
const bare = (error) => Object.assign(error, { stack: String(error) });

console.log("text", 1.5, -0, 2n, null, undefined, Symbol("s"), ["it's", 'a "b" \'c\'\n\0\u009f\ud800', -0]);
console.log({}, [], { a: { b: { c: { d: 1 }, e: [], f: [1] } } }, { "a-b": 1, 2: 3, _x: 4, $: 5, [Symbol("k")]: 6 });
console.log(new Point(1), Stack.of(1, 2), Object.create(null), Object.assign(Object.create(null), { a: 1 }), Math, loop);
console.log(Point, Stack, class {}, function named() {}, () => {}, async function* both() {}, Object.assign(function f() {}, { a: 1 }));
console.log([1, , , 4, ,], Object.assign([1], { extra: true }), Array(200), (function () { return arguments; })(1, "b"));
console.log(new Map([["a", { b: 1 }], [{}, new Set([1, "2"])]]), new Set(), new WeakMap(), [[[new Map([[1, 2]]), new Point(1)]]]);
console.log(new Date(0), new Date(NaN), /a\/b/gi, new Number(-0), new String("ab"), Object(1n), Object(Symbol("w")));
console.log({ get a() { throw 1; }, set b(x) {}, get c() {}, set c(x) {} }, { [Symbol.toStringTag]: "T" }, (function* () {})());
console.log(Promise.resolve([1]), new Promise(() => {}), new Proxy({ a: 1 }, { get() { throw 1; } }));
console.log(new Uint8Array(3), new BigInt64Array(1), new ArrayBuffer(2), new DataView(new ArrayBuffer(4), 1));
console.log([bare(new RangeError("far"))], Object.assign(bare(new Error("why", { cause: 5 })), { code: "E" }));
console.log(Array.from({ length: 120 }, (_, i) => i * i));
console.log("one two three four five six seven eight nine ten eleven twelve".split(" "), new Float64Array(30).fill(0.5));
console.log({ first: "a".repeat(30), second: "b".repeat(30), third: { inner: "c".repeat(70), lines: "line one\n".repeat(9) } });
console.log(Array.from({ length: 8 }, (_, id) => ({ id, tags: ["x"] })));
console.log("%s is %d%% of %i, %f %j %O%c.", "this", "12.5", 7.9, "1.5x", { a: [1] }, { b: 2 }, "color: red", "rest", { c: 3 });
console.log("%s %s %s %x %", { a: { b: 1 } }, { toString: () => "own" }, 5n, 1);
console.log("100%%");
