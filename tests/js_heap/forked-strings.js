// Many strings share a long beginning, which none of them may copy.
for (const other of ["!", "\u03c0"]) {
  const kept = [];
  let text = "";
  for (let i = 0; i < 10000; i++) text += "0123456789";
  for (let round = 0; round < 2000; round++) {
    kept.push(text + other);
    for (let i = 0; i < 64; i++) text += "x";
    if (round % 2) text += other;
  }
}
print("done");
