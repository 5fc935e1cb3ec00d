// Small parts of large strings do not keep those alive.
const kept = [];
for (let i = 0; i < 60; i++) {
  const large = () => ("row " + i + ";").repeat(30000);
  kept.push(large().slice(8, 68), large().substring(100, 2100), large().match(/(row \d+;){20}/)[0]);
  kept.push((large().slice(0, 500) + "|" + large()).split("|")[0], (" ".repeat(200000) + "x".repeat(60)).trim());
  kept.push(JSON.parse(JSON.stringify({ id: "0".repeat(40) + i, body: large() })).id);
}
for (let i = 0; i < 60; i++) {
  const large = String(i % 10).repeat(1 << 18);
  let last;
  for (let at = 0; at < large.length - 2000; at += 200) last = large.slice(at, at + 2000);
  kept.push(last);
}
if (kept.every((part) => part.length >= 40)) print("done");
