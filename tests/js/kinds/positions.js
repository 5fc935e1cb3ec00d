// A frame's place lies within the expression that it is at, whatever kind of call that is.
// Marks in the source give the span: it starts after /*NAME*/ and ends before the next /**/.
const source = `
function fail(n) { if (n < 0) throw /*fail*/new Error("negative")/**/; return n }
function Made(n) { this.n = /*Made*/fail(n)/**/ }
var holder = {
  get reading() { return /*reading*/new Made(this.n)/**/.n },
\tmethod: function method(n) { this.n = n; return 1 + /*method*/this.reading/**/ }
};\r
var text = "é😀"; function each(n) { return [n].map(function mapped(x) { return /*mapped*/holder.method(x)/**/ })[0] }
function applied(n) { return /*applied*/each.call(null, n)/**/ }
function missing(o) { return 1 + /*missing*/o.inner.field/**/ }
function uncallable(o) { return 1 + /*uncallable*/o.inner()/**/ }`;
(0, eval)(source);

function verdict(stack, name) {
  const frame = stack.split("\n").find((line) => line.includes(name) && /:\d+:\d+\)?$/.test(line));
  const [, line, column] = /:(\d+):(\d+)\)?$/.exec(frame);
  const text = source.split("\n")[line - 1];
  const start = text.indexOf("/*" + name + "*/") + name.length + 4;
  return name + (start >= name.length + 4 && column > start && column <= text.indexOf("/**/", start) ? " right" : frame);
}

function check(subject, usual, rare, names) {
  for (const rounds of [0, many(5000)]) {
    for (let i = 0; i < rounds; i++) subject(usual);
    try {
      subject(rare);
    } catch (error) {
      print(names.map((name) => verdict(error.stack, name)).join(", "));
    }
  }
}
check(applied, 1, -1, ["fail", "Made", "reading", "method", "mapped", "applied"]);
check(missing, { inner: {} }, {}, ["missing"]);
check(uncallable, { inner: () => 1 }, {}, ["uncallable"]);
