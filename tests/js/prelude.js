// Goes in front of each script of kinds/ and library/. A script's .out is what node prints for the two.

// For sizes and counts of turns. A run that collects at every allocation defines SHRINK, to end in time.
const many = (count) => Math.ceil(count / (globalThis.SHRINK ?? 1));

function spell(value) {
  if (Object.is(value, -0)) return "-0";
  if (typeof value === "string") return '"' + value.replace(/[^ -~]/g, escape) + '"';
  if (Array.isArray(value) || (ArrayBuffer.isView(value) && value.length >= 0))
    return "[" + Array.from(value, (item, i) => (i in value ? spell(item) : "")).join(",") + "]";
  if (value && Object.getPrototypeOf(value) === Object.prototype)
    return "{" + Object.keys(value).map((key) => key + ":" + spell(value[key])).join(",") + "}";
  return String(value);
}

function outcome(action) {
  try {
    return spell(action());
  } catch (error) {
    return "throws " + error.name;
  }
}

// Prints each function's expression and what comes of it.
function show(...actions) {
  for (const action of actions) print(String(action).replace("() => ", "").replace(/\s+/g, " "), "is", outcome(action));
}

// Makes `function (a, b) { body }` hot on the usual operands, then prints what it gives for each rare pair.
// Every pair gets a function of its own, so each is the first surprise that its code meets.
function surprise(body, usual, rare) {
  const results = rare.map((pair) => {
    const subject = new Function("a", "b", body);
    for (let i = 0; i < many(1500); i++) subject(usual[0], usual[1]);
    return outcome(() => subject(pair[0], pair[1]));
  });
  print(body, "gives", results.join(" "));
}
