show(
  () => [0.1 + 0.2, 1e21, 1e-7, 123456789012345680000, 5e-324, 1.7976931348623157e308, 0.000001, 100 / 3].map(String),
  () => [(255).toString(16), (-255.5).toString(2), (0.1).toString(3), (1e15).toString(36), NaN.toString(2)],
  () => [(0.5).toFixed(0), (2.5).toFixed(0), (1.005).toFixed(2), (-1e-7).toFixed(2), (1e21).toFixed(2), (0.1).toFixed(25)],
  () => [(25).toExponential(0), (0).toExponential(2), (123.456).toExponential(), (9.99).toExponential(1)],
  () => [(123.456).toPrecision(2), (0.00001).toPrecision(3), (1e-7).toPrecision(1), (99.99).toPrecision(3)],
  () => [() => (1).toFixed(101), () => (1).toPrecision(0), () => (1).toString(37)].map(outcome),
  () => ["", " 12\n", "0x1F", "0b11", "0o17", "-0x1", "1e", ".5", "5.", "-0", "Infinity", "infinity", "1_0"].map(Number),
  () => ["9007199254740993", "2.2250738585072011e-308", "1e400", "0." + "0".repeat(400) + "1e401"].map(Number),
  () => [parseInt(" -0x1fg"), parseInt("-0"), parseInt("z", 36), parseInt("1", 1), parseInt("0x", 16), parseInt(1e21)],
  () => ["1.5e3x", "-.5", "1e+", "Infinityx", "x", "0x10"].map(parseFloat),
  () => [Number.isInteger(1e300), Number.isSafeInteger(9007199254740992), Number.isNaN("x"), isNaN("x"), isFinite("1")],
  () => [0.49999999999999994, -0.5, 2.5, -2.5, 4503599627370497, NaN].map(Math.round),
  () => [Math.max(), Math.min(), Math.max(-0, 0), Math.min(0, -0), Math.max(1, NaN, 2), Math.min("2", 3)],
  () => [Math.pow(1, Infinity), Math.pow(-1, NaN), Math.pow(NaN, 0), Math.pow(-8, 1 / 3), Math.pow(2, -1074)],
  () => [Math.hypot(), Math.hypot(3, 4), Math.hypot(NaN, Infinity), Math.clz32(0), Math.imul(-1, 8), Math.fround(0.1)],
  () => new Set(Array.from({ length: 100 }, Math.random).filter((x) => x >= 0 && x < 1)).size
);

print(spell([0, -0, 0.5, -0.5, 1e-6, 9e-7, -7.9, 2 ** 53, 1e21, NaN].map((n) => parseInt(n))), parseInt(11.5, 2), parseInt("011", 10));
print([0, 9, 10, -1, -10, 2147483647, -2147483648].map((n) => "" + n).join(" "), +"007", +"999999999999999", +"9999999999999999");
