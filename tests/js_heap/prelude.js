// A reference to any one link that has left the queue keeps all the later ones alive.
const TURNS = 250000;
class Link { constructor(value) { this.value = value; this.next = undefined; } }
class Queue {
  put(value) { const link = new Link(value); if (this.head) this.tail = this.tail.next = link; else this.head = this.tail = link; }
  take() { const link = this.head; this.head = link.next; return link.value; }
}
function filled() {
  const queue = new Queue();
  for (let i = 0; i < 100; i++) queue.put(i);
  return queue;
}
function churn(queue) { for (let i = 0; i < TURNS; i++) queue.put(i), queue.take(); }
function extend(link) { return link.next = new Link(link.value + 1); }
