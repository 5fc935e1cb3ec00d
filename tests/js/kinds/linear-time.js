// Each of these takes a moment if its time is linear, and minutes if it is quadratic.
const N = many(200000);
function repeat(state, step) {
  for (let i = 0; i < N; i++) state = step(state, i);
  return state;
}
function dropFirst(object) {
  for (const key in object) return delete object[key], object;
}
const summary = (text) => [text.length, text.slice(0, 9), text.slice(-9)];
show(
  () => summary(repeat("", (s, i) => i + "shuttle" + s)),
  () => summary(repeat("", (s) => "(((((" + s + ")))))")),
  () => summary(repeat("", (s, i) => `${s}shuttle${i}`)),
  () => summary(repeat("", (s, i) => s.concat("shuttle", i))),
  () => summary(repeat("", (s, i) => s + (i === N / 2 ? "\u20ac" : "warp,weft,"))),
  () => summary(repeat({ text: "" }, (o) => ((o.text += "warp,weft,"), o)).text),
  () => summary(repeat([""], (a) => ((a[0] += "warp,weft,"), a))[0]),
  () => summary(repeat("", (s) => (s.length % 2 ? s : s + "warp,weft,"))),
  () => summary(repeat("warp,weft,".repeat(N + 1), (s) => s.slice(10))),
  () => summary(repeat("warp,weft,".repeat(N + 1), (s) => s.substring(/^\w+,\w+,/.exec(s)[0].length))),
  () => summary(repeat("", (s) => (s.charAt(0) === "!" ? s : "warp,weft," + s))),
  () => summary(repeat("", (s, i) => (s[0] === "!" ? s : i % 2 ? "warp,weft," + s : s + "warp,weft,"))),
  () => summary(repeat("warp,".repeat(N), (s) => s.slice(5) + "weft,")),
  () => summary(repeat("", (s) => [s, "warp", "weft"].join())),
  () => summary(repeat("", (s) => "warp,weft," + String(s))),
  () => summary(repeat("warp,weft,".repeat(N + 1), (s) => s.replace(/^\w+,\w+,/, ""))),
  () => summary("warp,".repeat(N).replace(/a/g, "$&$&").split(",").join(";;")),
  () => "a".repeat(10 * N).indexOf("a".repeat(N / 10) + "b"),
  () => repeat(Array.from({ length: N + 1 }, (_, i) => i), (a) => (a.shift(), a)),
  () => repeat([], (a, i) => (a.unshift(i), a.push(i), a)).slice(0, 3),
  () => repeat(Array(N + 2).fill(1), (a) => (a.splice(1, 1), a)),
  () => repeat([], (a, i) => ((a[i * 1000] = i), a)).length,
  () => repeat([], (a, i) => ((a[N - 1 - i] = i), a)).length,
  () => Object.keys(repeat({}, (o, i) => ((o["k" + i] = i), delete o["k" + (i - 2)], o))),
  () => repeat(repeat({ first: 0 }, (o, i) => ((o["k" + i] = i), o)), dropFirst),
  () => Object.keys(repeat({}, (o, i) => ((o["k" + i] = i), i % 2 ? dropFirst(o) : o))).length,
  () => repeat(new Map(), (m, i) => (m.set(i, i).size > N / 4 && m.delete(m.keys().next().value), m)).size,
  () => JSON.parse(JSON.stringify(repeat([], (a, i) => (a.push({ i }), a)))).length,
  () => repeat([], (a) => (a.push(1), a)).sort((a, b) => a - b).length
);
