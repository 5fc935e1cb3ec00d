// The traps that an action calls on a proxy of `target`, in order.
function traps(target, action) {
  const log = [];
  const handler = new Proxy({}, {
    get: (_, name) => (...rest) => (log.push(name + (typeof rest[1] === "string" ? " " + rest[1] : "")), Reflect[name](...rest)),
  });
  return [action(new Proxy(target, handler)), log.join(",")];
}
function chain(target, length) {
  while (length--) target = new Proxy(target, {});
  return target;
}
function revoked(target) {
  const pair = Proxy.revocable(target, {});
  pair.revoke();
  return pair.proxy;
}
const fixed = Object.freeze({ a: 1 });
const lying = (name, answer) => new Proxy(fixed, { [name]: () => answer });

show(
  () => traps({ a: 1 }, (p) => [p.a, p[0], "b" in p, (p.c = 2), delete p.a]),
  () => traps({ a: 1, 2: 3 }, (p) => [Object.keys(p), { ...p }, JSON.stringify(p)]),
  () => traps([3, 1], (p) => [Array.isArray(p), [0].concat(p), Object.prototype.toString.call(p), p.push(4)]),
  () => traps({ get a() { return this.b; } }, (p) => { const heir = Object.create(p); heir.b = 5; return [heir.a, heir instanceof Object]; }),
  () => traps({ a: 1 }, (p) => Object.isFrozen(Object.freeze(p))),
  () => traps(function (a) { if (new.target) this.a = a; return a; }, (p) => [typeof p, p(1), new p(2).a, p.bind(0, 3)()]),
  () => { const keys = []; for (const key in Object.create(new Proxy({ a: 1, b: 2 }, {}), { a: {}, c: { enumerable: true } })) keys.push(key); return keys; },
  () => Object.keys(new Proxy({}, { ownKeys: () => ["b", "1", "a", "0"], getOwnPropertyDescriptor: () => ({ enumerable: true, configurable: true }) })),
  () => [() => lying("get", 2).a, () => "a" in lying("has", false), () => Reflect.set(lying("set", true), "a", 2),
         () => delete lying("deleteProperty", true).a, () => Reflect.ownKeys(lying("ownKeys", [])),
         () => Reflect.ownKeys(lying("ownKeys", ["a", "b"])), () => Reflect.getPrototypeOf(lying("getPrototypeOf", null)),
         () => Reflect.isExtensible(lying("isExtensible", true)), () => lying("get", 1).a,
         () => Reflect.getOwnPropertyDescriptor(lying("getOwnPropertyDescriptor"), "a")].map(outcome),
  () => [() => revoked({}).a, () => Array.isArray(revoked([])), () => typeof revoked(print), () => revoked(print)()].map(outcome),
  () => { const pair = Proxy.revocable({ a: 1 }, { get get() { pair.revoke(); } }); return pair.proxy.a; },
  () => chain({ a: 1 }, 1000).a,
  () => { const p = new Proxy({}, { getPrototypeOf: () => p }); return p instanceof Object; },
  () => { const o = {}; Object.setPrototypeOf(o, new Proxy(o, {})); return o.missing; },
  () => [Reflect.construct(Date, [0], Array) instanceof Array, Reflect.apply(Math.max, 0, { length: 2, 0: 1, 1: 5 })],
  () => [Reflect.set(fixed, "a", 2), Reflect.defineProperty(fixed, "b", {}), Reflect.setPrototypeOf(fixed, null), Reflect.get({ get a() { return this; } }, "a", 7)],
  () => Object.getOwnPropertyDescriptor(globalThis, "DataView").writable
);
const proxies = [[new Proxy([7], {}), Array], [Object.create(new Proxy([8], {})), Object], [new Proxy({}, { get: () => 9, getPrototypeOf: () => Array.prototype }), Array]];
surprise("return [a[0], a.length, a.missing, Array.isArray(a), a instanceof b]", [[1], Date], proxies);
surprise("a.x = 1; a[1] = 2; return Array.prototype.push.call(a, b)", [[1], 3], proxies);
surprise("return a(b) + new a(b).length", [function (n) { return n; }, 3], [[new Proxy(Array, {}), 2]]);
