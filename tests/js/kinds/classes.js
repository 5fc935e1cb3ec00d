// Fields, static blocks and private names.
let log = [];
const seen = (value) => (log.push(value), value);
class Counter {
  #count = 0; step = 1; bump = () => this.#add(this.step);
  static #made = 0; static kind = this.name;
  static { Counter.ready = Counter.#made === 0; }
  constructor() { Counter.#made++; }
  #add(n) { return this.#count += n; }
  get #twice() { return this.#count * 2; }
  set #twice(v) { this.#count = v / 2; }
  get #readOnly() { return 1; }
  static made() { return this.#made; }
  static has(o) { return [#count in o, #add in o]; }
  static read(o) { return o?.#count; }
  double() { this.#twice = this.#twice * 2; return this.#count; }
  breakMethod() { this.#add = 1; }
  breakGetter() { this.#readOnly = 1; }
  peek() { return eval("this.#count"); }
  swap() { [this.#count] = [9]; ({ a: this.#twice } = { a: this.#count }); return this.#count; }
}
class Stamp extends class { constructor(o) { return o; } } { #mark = 7; static read(o) { return o.#mark; } }
const factory = () => class { #x = 1; static read(o) { return o.#x; } };
show(
  () => { const c = new Counter(); return [c.bump(), c.bump(), c.double(), c.peek(), c.swap(), Reflect.ownKeys(c)]; },
  () => [Counter.kind, Counter.ready, Counter.made(), Counter.has(new Counter()), Counter.has({}), Counter.read(null)],
  () => Counter.read({}), () => Counter.read(new Proxy(new Counter(), {})), () => Counter.has(1),
  () => (class extends Counter {}).made(), () => new Counter().breakMethod(), () => new Counter().breakGetter(),
  () => { const c = Object.freeze(new Counter()); return [c.bump(), Object.isFrozen(c), { ...c }.step]; },
  () => [Stamp.read(new Stamp(new Proxy({}, { get() { throw 1; } }))), Stamp.read(new Stamp(() => 0))],
  () => new Stamp(new Stamp({})), () => { const A = factory(), B = factory(); A.read(new A()); return A.read(new B()); },
  () => { log = []; class A { [seen("a")] = seen(1); static [seen("b")] = seen(2); static { seen(3); } } new A(); return log; },
  () => { class A { set x(v) { throw 1; } f() { return 1; } } class B extends A { x = super.f(); } return new B().x; },
  () => { class B extends Object { x = 1; constructor() { (() => super())(); } } return new B().x; },
  () => { const o = new class { f = () => 0; ["g" + 1] = class {}; #h = () => 0; h = this.#h; }; return [o.f.name, o.g1.name, o.h.name]; },
  () => ({ ["k"]: class { static seen = this.name; } }).k.seen,
  () => Object.keys(new class { get; set; static; async
    f() {} }),
  () => ["#a; #a", "#constructor", "constructor = 1", "static prototype", "f() { delete this.#a } #a", "get #a() {} static set #a(v) {}",
         "static { await }", "static { return }", "a b"].map((body) => outcome(() => eval(`class A { ${body} }`))),
);
const hot = new Counter();
let sum = 0;
for (let i = 0; i < many(3000); i++) sum += new Counter().bump() + hot.bump() + Counter.read(i % 2 ? hot : new Counter());
print(sum);
const [A, B] = [factory(), factory()];
surprise("return a.read(b)", [A, new A()], [[A, new B()], [B, new B()], [A, 1], [A, Object.assign(new A(), { y: 1 })]]);
