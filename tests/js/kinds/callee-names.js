// The TypeError of a call names the callee, in each form of call.
var m = {}, f, list = [1];
for (const [name, action] of [
  ["Square", () => new m.Square(2)], ["f", () => new f()], ["Square", () => new m.Square(...list)],
  ["draw", () => (0, m.draw)()], ["draw", () => m.draw(...list)], ["f", () => f(...list)],
  ["html", () => m.html`<p>`], ["f", () => f`<p>`], ["a-b", () => m["a-b"]()], ["größe", () => m.größe()],
]) {
  let named = 0;
  for (let i = 0; i < many(1000); i++)
    try { action(); } catch (error) { named += error instanceof TypeError && error.message.includes(name); }
  print(String(action), named);
}
