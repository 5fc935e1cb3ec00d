// Error.captureStackTrace finds the frame of a closure that optimized code has both made and inlined.
function capture(target, skipped) { Error.captureStackTrace(target, skipped); }
function outer() {
  const target = {};
  const closure = () => { capture(target, closure); };
  closure();
  return `${/outer/.test(target.stack)} ${/capture/.test(target.stack)}`;
}
const seen = new Set();
for (let i = 0; i < 6000 / (globalThis.SHRINK ?? 1); i++) seen.add(outer());
print([...seen].join());
