show(
  () => JSON.parse(' {"a":[1,-0,2.5e1,true,null,[],{}],"1":"\\u20ac\\n\\/","a\\tb":[[1],[2,[3]],4]}\r\n'),
  () => Object.keys(JSON.parse('{"__proto__":1,"b":1,"b":2}')),
  () => ["", "01", "1.", "-", "+1", "[1,]", '{"a":1,}', "{a:1}", '"\n"', '"\\x"', '"\\u12"', '"a', "tru", "1 1", "\ufeff1"]
    .filter((text) => outcome(() => JSON.parse(text)) !== "throws SyntaxError"),
  () => JSON.parse('{"a":[1,2],"b":3}', (key, value) => (value === 1 ? undefined : key === "b" ? key + value : value)),
  () => JSON.stringify({ a: [undefined, () => 1, NaN, -0, Symbol()], b: undefined, 2: Object(1), 1: Object("s") }),
  () => JSON.stringify('"\\/\b\u0001\u007f\ud83d\ude00\ud800'),
  () => [JSON.stringify(undefined), JSON.stringify(() => 1), JSON.stringify({ x: { toJSON: (key) => key } })],
  () => JSON.stringify({ a: [1, {}, []], b: { c: undefined } }, null, 2),
  () => [JSON.stringify([1], null, "0123456789abc"), JSON.stringify({ a: 1, b: 2, 3: 3 }, ["b", 3, "b", {}]), JSON.stringify({ a: 1 }, [])],
  () => JSON.stringify({ a: 1, b: "x" }, (key, value) => (typeof value === "number" ? value + 1 : value)),
  () => { const a = []; a.push({ a }); return JSON.stringify(a); },
  () => { const a = []; return JSON.stringify([a, a]); }
);
