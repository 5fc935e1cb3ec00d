let seed = 7;
const below = (count) => (seed = (seed * 48271) % 2147483647) % count;

// Runs of zeros and ones, so that carries and borrows go far.
function random(digits) {
  let text = "0x0";
  while (text.length < digits) text += ["0", "f", below(1 << 30).toString(16)][below(3)].repeat(1 + below(20));
  return BigInt(text.slice(0, digits + 3)) * (below(2) ? 1n : -1n);
}

function digest(values) {
  let hash = 0;
  for (const letter of values.join()) hash = (hash * 31 + letter.charCodeAt(0)) | 0;
  return hash;
}

// Sizes on both sides of a machine word, of two digits, and of each point at which work is split.
for (const [digits, count] of [[15, 200], [17, 200], [32, 200], [100, 60], [1000, 20], [many(70000), 1]]) {
  const results = [];
  for (let i = 0; i < many(count); i++) {
    const a = random(digits + below(digits)), b = random(1 + below(digits) + (count > 1 ? 0 : digits)) || 1n, n = BigInt(below(300));
    const exact = [a + b, a - b, a * b, a / b, a % b, a & b, a | b, a ^ b, ~a, a << n, a >> n, a >> -n];
    results.push(...exact.map((x) => x.toString(16)), a < b, BigInt.asIntN(Number(n), a), BigInt.asUintN(Number(n), a), Number(a));
    results.push(a.toString(2 + below(35)), BigInt(String(a)) === a, b % 1000n ** 3n, (b % 100000n) ** (n % 40n));
  }
  print(digits, digest(results));
}

show(
  () => ["", " 12 ", "-0", "+7", "0b11", "0o17", "0XfF", "-0x1", "1n", "1.0", "1_0", "0x", "-"].map((text) => outcome(() => BigInt(text))),
  () => [true, 1e21, -(2 ** 70), 0.5, NaN, null, Symbol(), Object(3n)].map((value) => outcome(() => BigInt(value))),
  () => [2n ** 53n + 1n, 2n ** 53n + 3n, 2n ** 200n + 2n ** 147n, 2n ** 200n + 2n ** 147n + 1n, 2n ** 1024n - 1n].map(Number),
  () => [2n ** 64n == 2 ** 64, 2n ** 64n + 1n > 2 ** 64, 1n < 1.5, -1n < -0.5, 1n == "1", 1n < "x", 0n == "", 10n ** 400n < Infinity],
  () => [() => 1n / 0n, () => 1n % 0n, () => 2n ** -1n, () => 1n << 2n ** 40n, () => 3n ** 2n ** 40n, () => BigInt.asUintN(2 ** 40, -1n)].map(outcome),
  () => [(-1n) ** (2n ** 70n + 1n), 0n ** 0n, 0n << 2n ** 70n, -5n >> 2n ** 70n, BigInt.asIntN(0, 5n), BigInt.asIntN(65, 2n ** 64n)],
  () => [new Set([2n ** 70n, 2n ** 70n, -(2n ** 70n), 1n, 1]).size, [1, 1n].indexOf(1n), [2n ** 70n].includes(2n ** 70n), Object.is(0n, -0n)],
  () => [outcome(() => JSON.stringify(1n)), outcome(() => Math.abs(1n)), ({ 5: "five" })[5n], Object.prototype.toString.call(1n), [10n, 9n].sort()]
);

// Short operands, with digits at their edges, against identities and a digest.
{
  let seed = 1, digest = 0n, wrong = 0;
  const below = (count) => (seed = (seed * 48271) % 2147483647) % count;
  const pieces = [0n, 1n, (1n << 60n) - 1n, 1n << 59n, (1n << 59n) + 1n, (1n << 60n) - 2n, 0x123456789abcdefn];
  function any() {
    let n = 0n;
    for (let i = below(20) ? below(7) : 70 + below(5); i > 0; i--) n = (n << 60n) | pieces[below(pieces.length)];
    return below(4) ? n : -n;
  }
  for (let i = 0; i < many(3000); i++) {
    const a = any(), b = any() || 3n;
    wrong += (a / b) * b + (a % b) !== a || a - b + b !== a;
    for (const n of [a + b, a - b, a * b, a / b, a % b, a & b, a >> BigInt(below(300))])
      digest = (digest * 31n + n) % 1000000007n;
  }
  print(wrong, digest);
}
