// A function assigned to a property goes by the key in a trace, but gets no `name` from it.
const holder = {};
const innermost = (error) => error.stack.split("\n")[1].trim().split(" ").slice(1, -1).join();
holder.plain = function () { throw new Error() };
holder.arrow = () => { throw new Error() };
holder.default = class { constructor() { throw new Error() } };
holder.named = function own() { throw new Error() };
holder["com" + "puted"] = function () { throw new Error() };
[holder.fallback = function () { throw new Error() }] = [];
holder.free = function () { return typeof free };

for (const key of ["plain", "arrow", "default", "named", "computed", "fallback"]) {
  try {
    key === "default" ? new holder[key]() : holder[key]();
  } catch (error) {
    print(key, JSON.stringify([holder[key].name, innermost(error)]));
  }
}
print(holder.free());
