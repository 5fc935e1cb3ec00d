// Seeded patterns in every syntax and under every flag, each run on narrow and wide texts.
let seed = 1;
const below = (count) => (seed = (seed * 48271) % 2147483647) % count;
const pick = (items) => items[below(items.length)];
const some = (most, make) => Array.from({ length: below(most + 1) }, make).join("");

const letters = ["a", "b", "A", "k", "s", "-", " ", "\n", "\u00e9", "\u017f", "\u212a", "\u03c3", "\u03c2", "\u{10400}", "\u{10428}",
                 "\ud801", "\udc00"];
const escapes = ["\\d", "\\w", "\\W", "\\s", "\\S", "\\p{Lu}", "\\P{Ll}", "\\p{sc=Greek}", "\\u{10400}", "\\ud801\\udc28", "\\x41", "\\-"];
const member = () => pick([() => pick(letters), () => pick(escapes), () => pick(["a-k", "A-\u00ff", "\u0100-\uffff"])])();
const operand = () => pick([() => `[${some(2, member)}]`, () => `[^${member()}]`, () => pick(escapes), () => "\\q{ab|b|}"])();
const opener = () => pick(["(", "(", "(?:", "(?=", "(?!", "(?<=", "(?<!", "(?i:", "(?-s:", "(?sm:", `(?<${pick(["x", "y", "z"])}>`]);

function term(depth, flags) {
  const atom = pick([
    () => pick(letters), () => pick(letters), () => pick(escapes), () => ".",
    () => `[${pick(["", "^"])}${some(3, member)}]`,
    () => (flags.includes("v") ? `[${operand()}${pick(["", "&&", "--"])}${operand()}]` : "b"),
    () => pick(["^", "$", "\\b", "\\B", "\\1", "\\k<x>"]),
    () => (depth > 0 ? opener() + choice(depth - 1, flags) + ")" : "a"),
    () => (depth > 0 ? opener() + choice(depth - 1, flags) + ")" : "."),
  ])();
  return atom + (below(3) ? "" : pick(["*", "+", "?", "{2}", "{1,3}", "*?", "+?", "??"]));
}

function choice(depth, flags) {
  return some(3, () => term(depth, flags)) + (below(4) ? "" : "|" + some(2, () => term(depth, flags)));
}

const count = typeof scriptArgs === "object" && scriptArgs[1] ? +scriptArgs[1] : many(300);
for (let i = 0; i < count; i++) {
  const flags = pick(["", "u", "v"]) + pick(["", "i"]) + pick(["", "", "m", "s"]);
  const source = choice(2, flags);
  const texts = [9, 9, 17, 17, 17].map((kinds) => some(6, () => letters[below(kinds)]));
  print(spell(source), flags, count > 300 ? spell(texts) : "", outcome(() => {
    const pattern = new RegExp(source, flags);
    return texts.map((text) => pattern.exec(text)).map((match) => match && [match.index, ...match]);
  }));
}
