// A lazy list, each of whose closures knows only its own cell.
function from(n) { let rest; return { n, rest: () => rest || (rest = from(n + 1)) }; }
function drop(stream, count) { while (count--) stream = stream.rest(); return stream; }
if (drop(from(0), TURNS).n === TURNS) print("done");
