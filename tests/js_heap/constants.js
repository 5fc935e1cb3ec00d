// Optimized code has taken these for constants, and calls have them in their profiles.
var head = new Link(0);
function peek() { return head.value; }
for (var i = 0; i < 5000; i++) peek();
for (i = 0; i < TURNS; i++) head = extend(head);

var tail = new Link(0);
for (i = 0; i < TURNS + 20000; i++) if (i < 20000) tail.value++; else tail = extend(tail);

function call(f) { return f(); }
function warm(queue) { const first = queue.head, f = () => first.value; for (let i = 0; i < 5000; i++) call(f); return queue; }
churn(warm(filled()));
print("done");
