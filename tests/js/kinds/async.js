// Promises, async functions and async generators, with the order of their jobs.
async function report(...actions) {
  for (const action of actions) {
    let ticks = 0, isDone = false;
    const tick = () => { if (!isDone && ++ticks < 50) Promise.resolve().then(tick); };
    Promise.resolve().then(tick);
    const result = await action().then(spell, (error) => "rejects " + (error.name ?? error));
    isDone = true;
    print(String(action).replace(/\s+/g, " "), "is", result, "after", ticks);
  }
}
const thenable = (value) => ({ then(resolve) { resolve(value); resolve("again"); } });
const collect = async (source) => { const all = []; for await (const x of source) all.push(x); return all; };
async function* pair() { try { yield 1; yield Promise.resolve(2); } finally { await 0; } }
report(
  async () => 1, async () => Promise.resolve(1), async () => await thenable(2), async (a = missing) => 0,
  async () => { try { await Promise.reject(1); } catch (e) { return e + 1; } finally { await 0; } },
  () => Promise.all([1, thenable(2), Promise.resolve(3)]), () => Promise.allSettled([1, Promise.reject(2)]),
  () => Promise.any([Promise.reject(1), 2]), () => Promise.any([]), () => Promise.race([new Promise(() => {}), 4]),
  () => Promise.resolve(1).finally(() => 2), () => Promise.reject(1).finally(() => 2), () => Promise.try((a) => a, 6),
  () => { const { promise, resolve } = Promise.withResolvers(); resolve(promise); return promise; },
  async () => { class P extends Promise {} return P.resolve(1).then() instanceof P; },
  () => collect(pair()), () => collect([1, Promise.resolve(2)]), () => collect(1),
  () => collect((async function* () { return yield* pair(); })()),
  async () => { for await (const x of pair()) return x; }, async () => { for await (const x of pair()) throw x; },
  () => { const g = pair(); return Promise.allSettled([g.next(), g.return(thenable(7)), g.throw(8), g.next()]); },
  () => pair().return(Promise.reject(3)), () => pair().next.call({}),
  async () => { let sum = 0; for (let i = 0; i < many(5000); i++) sum += await (i % 2 ? i : Promise.resolve(i / 4)); return sum; },
  async () => { let caught = 0; const f = async (i) => { if (await i % 1000 === 999) throw i; };
    for (let i = 0; i < many(4000); i++) try { await f(i); } catch (e) { caught += e; } return caught; },
  async () => (await collect((async function* () { for (let i = 0; i < many(3000); i++) yield i; })())).length,
  async () => ["async function f(a = await 1) {}", "async (await) => 0", "async\n() => 0", "for (async of []);", "async function f() { await: ; }"]
    .map((text) => outcome(() => eval(text))),
);
