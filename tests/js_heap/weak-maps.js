// While a long chain of entries lives, those whose value refers to their own dead key still go.
const next = new WeakMap(), notes = new WeakMap(), head = {};
(function () { for (let link = head, i = 0; i < 10000; i++) next.set(link, link = {}); })();
for (let i = 0; i < 50000; i++) { const item = { i }; notes.set(item, { owner: item, data: new Array(100).fill(0) }); }
let length = 0;
for (let link = head; next.has(link); link = next.get(link)) length++;
if (length === 10000) print("done");
