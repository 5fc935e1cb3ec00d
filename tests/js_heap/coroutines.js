// Generators, async functions and chains of promises let go of what they have passed.
function* links(link) { for (;;) yield link = extend(link); }
(function () { let turns = 0; for (const link of links(new Link(0))) if (++turns === TURNS) break; })();
function* busy(queue) { yield queue.head.value; churn(queue); yield 0; }
[...busy(filled())];
(async function () {
  const queue = filled();
  await queue.head.value;
  churn(queue);
  for (let i = 0; i < TURNS / 2; i++) queue.put(await i), queue.take();
  try { await Promise.reject(queue.head); } catch { }
  await 0;
  churn(queue);
  let chain = Promise.resolve();
  for (let i = 0; i < TURNS / 4; i++) await (chain = chain.then(() => i));
  print("done");
})();
