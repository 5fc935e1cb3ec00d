// Seeded patterns, numbers and dates. Each line is a checksum of a hundred results; set `verbose` to see them.
const verbose = false;
let seed = 1;
const below = (limit) => (seed = (seed * 48271) % 2147483647) % limit;
const pick = (choices) => choices[below(choices.length)];
const several = (most, make, between) => Array.from({ length: 1 + below(most) }, make).join(between);

function batches(name, count, make) {
  for (let batch = 0; batch < count; batch++) {
    let sum = 0;
    for (let i = 0; i < many(100); i++) {
      const text = spell(make());
      if (verbose) print(text);
      for (let at = 0; at < text.length; at++) sum = (sum * 31 + text.charCodeAt(at)) | 0;
    }
    print(name, batch, sum);
  }
}

const atoms = ["a", "a", "b", "b", "c", "A", ".", "[ab]", "[^a]", "\\w", "\\W", "\\s", "\\1", "\\2", "\u0416", "[b-\u0436]"];
const counts = ["", "", "", "", "*", "+", "?", "*?", "+?", "??", "{2}", "{0,2}", "{1,}", "{1,3}?"];
function term(depth) {
  if (below(10) === 0) return pick(["^", "$", "\\b", "\\B", ""]);
  const atom = depth > 0 && below(3) === 0 ? pick(["(", "(", "(?:", "(?:", "(?=", "(?!"]) + pattern(depth - 1) + ")" : pick(atoms);
  return atom + pick(counts);
}
const pattern = (depth) => several(2, () => several(3, () => term(depth), ""), "|");

batches("regexp", 20, () => {
  const regexp = new RegExp(pattern(2), pick(["", "", "i", "m", "g"]));
  const subjects = [0, 1, 2].map(() => several(8, () => pick("aaaabbbcA \n\u0436"), ""));
  return [regexp, subjects, subjects.map((subject) => [regexp.exec(subject), subject.replace(regexp, "<$&>")])];
});

batches("number", 10, () => {
  const bits = Uint16Array.from({ length: 4 }, () => below(65536));
  const number = below(2) ? new Float64Array(bits.buffer)[0] : below(1e9) / pick([1, 8, 10, 1000, 1e7, 3]);
  return [number, Number(String(number)) === number, number.toFixed(below(9)), number.toPrecision(1 + below(21))];
});

batches("date", 3, () => {
  const date = new Date((below(2e8) - 1e8) * pick([1e4, 1e6, 8.6e7]) + below(1000));
  return [date.toISOString(), date.toUTCString(), Date.parse(date.toISOString()) - date, date.setUTCMonth(below(99) - 50)];
});
