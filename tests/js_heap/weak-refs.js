// A target lives to the end of each job that has seen it. Its cleanup runs once, unless unregistered.
const cleaned = [], registry = new FinalizationRegistry((held) => cleaned.push(held));
const alive = {}, token = {}, references = [new WeakRef(alive)];
(function () {
  for (let i = 1; i <= 6; i++) {
    const target = i % 2 ? { i } : Symbol();
    references.push(new WeakRef(target));
    registry.register(target, i, i > 4 ? token : undefined);
  }
  registry.register(alive, "alive");
})();
function makeGarbage() { const ring = []; for (let i = 0; i < 400; i++) ring[i % 20] = new Array(10000).fill(i); }
const dead = () => references.filter((each) => each.deref() === undefined).length;
const seen = [registry.unregister(token), registry.unregister(token)];
makeGarbage();
seen.push(dead());
setTimeout(() => {
  makeGarbage();
  seen.push(dead(), cleaned.length);
  setTimeout(() => {
    for (let i = 0; i < 100000; i++) registry.register(alive, i, token), registry.unregister(token);
    const all = seen + " " + cleaned.sort();
    print(all === "true,false,0,6,0 1,2,3,4" ? "done" : all);
  });
});
