// An array that has been cut short gives its room back.
const kept = [];
for (let i = 0; i < 60; i++) {
  const [emptied, cut, spliced] = [0, 1, 2].map(() => new Array(50000).fill(i));
  emptied.length = 0;
  cut.length = 3;
  spliced.splice(2, 49997);
  kept.push([emptied, cut, spliced].join(";") === `;${i},${i},${i};${i},${i},${i}` && [emptied, cut, spliced]);
}
if (kept.every(Array.isArray)) print("done");
