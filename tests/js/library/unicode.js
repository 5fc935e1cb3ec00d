// Sums over every code point, so that each row of the tables counts.
function sum(step, text) {
  let hash = 0;
  for (let point = 0; point < many(0x20000); point += 512) {
    const points = [];
    for (let i = point; i < point + 512; i += step) points.push(i);
    const mapped = text(String.fromCodePoint(...points));
    for (let i = 0; i < mapped.length; i++) hash = (hash * 31 + mapped.charCodeAt(i)) | 0;
  }
  return hash;
}
const sorted = (words) => words.split(" ").sort((a, b) => a.localeCompare(b)).join(" ");
function inexact(count, isExact) {
  let wrong = 0;
  for (let n = 1; n <= count; n++) wrong += !isExact(n);
  return wrong;
}

show(
  () => [sum(1, (s) => s.toUpperCase()), sum(1, (s) => s.toLowerCase())],
  () => ["NFC", "NFD", "NFKC", "NFKD"].map((form) => sum(1, (s) => s.normalize(form))),
  () => sum(1, (s) => s.normalize("NFD").normalize("NFC")),
  () => ["\u03a3", "A\u03a3", "A\u03a3b", "A.\u03a3.", "\u0345\u03a3", "\u0130", "\ud801\udc00\ud801"].map((s) => s.toLowerCase()),
  () => ["\u00df\ufb03\u00ff\u1f80", "\ud801\udc28\udc28"].map((s) => s.toUpperCase()),
  () => ["\u1e0b\u0323", "\u1100\u1161\u11a8", "a\u0315\u0300\u05ae\u0300b", "\ud800\u0301"].map((s) => s.normalize()),
  () => ("a" + "\u0301\u0323".repeat(50000)).normalize() === "\u1ea1" + "\u0323".repeat(49999) + "\u0301".repeat(50000),
  () => ["\u088f", "a\u200d", "\u{323b0}", "\u{1f600}", "\u2e2f"].map((name) => outcome(() => eval(`var ${name} = 1`))),
  () => sorted("Zadar \u0141om\u017ca Lyon \u00d8rsta Oslo \u0110akovo Essen \u00c6r\u00f8 Aerz Afrika \u00deing Zz \u0131x ix jx \u0152uf Of"),
  () => sorted("Stra\u00dfe Strasse Strast c\u00f4te cot\u00e9 cote c\u00f4t\u00e9 Cote \u014ba nz oa \u0259a ez fa \ufb01n fim fio"),
  () => sorted("b \u03b1 \u0391\u03b2 \u0439 \u0438\u044f \u0451\u0436 \u0435\u044f 10 9 _ \u20ac ~ \u4e00 \ud83d\ude00 a-b ab a\u2014b"),
  () => ["\u00e9".localeCompare("e\u0301"), "a".localeCompare("A"), "".localeCompare("a"), "a\u200b".localeCompare("a")],
  () => inexact(many(20000), (n) => Math.cbrt(n * n * n) === n && Math.cbrt((-n * n * n) / 8) === -n / 2),
  () => [5e-324, 1e300, -0, Infinity, NaN, 2].map(Math.cbrt),
  () => [Math.hypot(1, 2, 2), Math.hypot(2, 3, 6), Math.hypot(NaN, -Infinity), Math.hypot(0, NaN), Math.hypot(), Math.hypot(-0)]
);
