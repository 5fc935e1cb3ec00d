// Optimized code may know that what it calls, or reads as an object, is a primitive.
const uses = ["x()", "new x()", "x.call(0)", "x(...[1])", "({}) instanceof x", "[1].map(x)", "Array.isArray(x)", "typeof x"];
for (const value of ["Symbol()", "'text'", "10n ** 30n", "1.5", "null"]) {
  print(uses.map((use) => {
    const subject = new Function(`const x = ${value}; return () => { try { return ${use} } catch (e) { return e.name } }`)();
    for (let i = 0; i < 1500 / (globalThis.SHRINK ?? 1); i++) subject();
    return subject();
  }).join(" "));
}
var symbol = Symbol();
for (const action of [() => symbol(), () => new symbol()]) {
  try { action(); } catch (error) { print(error.name); }
}
