// Strings and arrays share their storage with earlier versions of themselves, and grow at both ends.
// Random edits must never show through in another version.
let seed = 7;
const random = (limit) => (seed = (seed * 48271) % 2147483647) % limit;
const digest = (text) => Array.from(text).reduce((sum, unit) => (sum * 31 + unit.charCodeAt(0)) | 0, text.length);

for (const alphabet of ["abcdefg", "abcdefghijklmnopqrstuvwxyz\u00e9\u20ac"]) {
  const piece = () => alphabet[random(alphabet.length)].repeat(random(9) ? 1 + random(3) : random(70));
  const often = (text, step) => Array(random(150)).fill().reduce(step, text);
  const edits = [
    (s) => s + piece(), (s) => piece() + s, (s) => piece() + s + piece(),
    (s) => often(s, (t) => t + piece()), (s) => often(s, (t) => piece() + t),
    (s) => s.slice(random(5)), (s) => s.slice(0, s.length - random(3)), (s) => (s + s).slice(0, 3000),
    (s) => [piece(), s, piece(), s.slice(9, 400)].join(piece()), (s) => s.replace(/^a+|g/g, piece()),
    (s) => (({ [s]: 1 })[s], s),
  ];
  const versions = [""];
  for (let i = 0; i < many(1500); i++) {
    const text = edits[random(edits.length)](versions[Math.max(0, versions.length - 1 - (random(4) ? 0 : random(5)))]);
    if (random(3)) text.charAt(0);
    versions.push(text.length > 5000 ? piece() : text);
  }
  print(digest(versions.map(digest).join()));
}

const array = [];
const edits = [
  (i) => array.push(i), (i) => array.unshift(i, -i), () => array.pop(), () => array.shift(),
  (i) => array.splice(random(array.length + 1), random(4), ...Array(random(5)).fill(i)),
  () => delete array[random(array.length + 1)], () => (array.length += 2),
  () => array.length > 300 && array.splice(random(9), random(300)).length,
];
let sum = 0;
for (let i = 0; i < many(20000); i++) {
  const result = edits[random(edits.length)](i);
  sum = digest([sum, result, array.indexOf(i - 9), array.includes(undefined), i % 50 || Object.keys(array) + array].join());
}
print(sum, array.length);

// A for-in loop over a dictionary, which changes before the loop and under it.
const dictionary = {};
let serial = 0;
const changes = [
  () => (dictionary["k" + serial++] = 1), () => (dictionary["k" + serial++] = 2), () => (dictionary[Symbol()] = 3),
  () => delete dictionary["k" + (serial - random(400))], () => delete dictionary[Object.keys(dictionary)[0]],
  () => Object.defineProperty(dictionary, "hidden" + serial++, { configurable: true }),
];
const change = (times) => Array(times).fill().forEach(() => changes[random(changes.length)]());
for (let round = 0; round < many(60); round++) {
  const seen = [], last = random(400);
  change(60);
  for (const key in dictionary) {
    if (seen.push(key) > last) break;
    if (!random(30)) change(random(40));
    if (!random(300)) Object.keys(dictionary).forEach((each) => random(5) && delete dictionary[each]);
  }
  sum = digest(sum + seen.join());
}
print(sum, Object.keys(dictionary).length);
