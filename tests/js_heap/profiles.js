// Each job fills a quarter of the heap, and leaves its shapes in the caches of functions that live on.
function read(object) { return object.first; }
function withClass() {
  const all = [];
  class Item { constructor() { this.first = 1; } all() { return all; } }
  for (let i = 0; i < 25000; i++) read(all[i] = new Item());
}
function withDictionary() {
  const all = { first: 1 };
  for (let i = 0; i < 15000; i++) all["key" + i] = i;
  for (let i = 0; i < 5000; i++) read(all);
}
function withPrototype() {
  const heir = Object.create({ first: new Array(200000).fill(0) });
  for (let i = 0; i < 5000; i++) read(heir);
}
for (let round = 0; round < 6; round++) withClass(), withDictionary(), withPrototype();
print("done");
