// The first links pass through registers, arguments and temporaries that are dead afterwards.
function local() { const queue = filled(); const first = queue.head; first.value++; churn(queue); }
function inLoop() { const queue = filled(); let first = queue.head; first.value++; for (let i = 0; i < TURNS; i++) queue.put(i), queue.take(); }
function parameter(link) { for (let i = 0; i < TURNS; i++) link = extend(link); }
function copied(first) { let link = first; for (let i = 0; i < TURNS; i++) link = extend(link); }
function rest(...links) { let link = links.pop(); for (let i = 0; i < TURNS; i++) link = extend(link); }
function caught() { const queue = filled(); try { throw queue.head; } catch (link) { link.value++; } try { churn(queue); } finally { queue.put(0); } }
function deoptimized(queue) { let step = 1; for (let i = 0; i < TURNS; i++) { if (i === 20000) step = 0.5; queue.put(i * step); queue.take(); } }
function recursive(depth, queue) { if (depth) { queue.put(queue.head.value); recursive(depth - 1, queue); } else churn(queue); }
for (let round = 0; round < 2; round++) {
  local(); inLoop(); parameter(new Link(0)); copied(new Link(0)); rest(new Link(0)); caught(); deoptimized(filled()); recursive(50, filled());
}
print("done");
