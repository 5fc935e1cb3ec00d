// The loop runs below frames of C, which have been laid over whatever the stack held before.
const ways = [
  (queue) => [1].forEach(() => churn(queue)),
  (queue) => [2, 1].sort(() => (churn(queue), 0)),
  (queue) => "a".replace(/a/, () => churn(queue)),
  (queue) => churn.apply(null, [queue]),
  (queue) => churn.bind(null, queue)(),
  (queue) => ({ get value() { churn(queue); } }).value,
  (queue) => ({ valueOf() { churn(queue); return 1; } }) + 1,
  (queue) => JSON.stringify({ toJSON() { churn(queue); } }),
  (queue) => new Map([[1, 1]]).forEach(() => churn(queue)),
  (queue) => { for (const x of { [Symbol.iterator]: () => ({ next: () => (churn(queue), { done: true }) }) }); },
  (queue) => eval("churn(queue)"),
  (queue) => new (class { constructor() { churn(queue); } })(),
  (queue) => new Array(TURNS / 2).fill(0).forEach(() => { queue.put(0); queue.put(1); queue.take(); queue.take(); }),
];
for (const way of ways) way(filled());
print("done");
