// Here it is the runtime, and not compiled code, that allocates.
function walk(make) {
  let link = make(0);
  for (let i = 0; i < TURNS / 2; i++) link = link.next = make(i);
}
walk((i) => Object.create(null));
walk((i) => ({ ["key" + (i & 3)]: i }));
walk((i) => Object.assign({}, { i }));
walk((i) => String(i).split(""));
walk((i) => new Map());
print("done");
