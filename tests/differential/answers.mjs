// usage: node answers.mjs FILE.wasm
// Calls each export whose name starts with "check", and prints the module and what happened as a test script.
import { readFileSync } from "node:fs";

// Where V8 has one message for two kinds of trap, any kind will do.
const traps = [
    [/^unreachable/, "unreachable"],
    [/by zero/, "integer divide by zero"],
    [/^divide result/, "integer overflow"],
    [/^memory access/, "out of bounds memory access"],
    [/^(dereferencing a|rethrowing) null/, "null"],
    [/^illegal cast/, "cast"],
    [/^array element access/, "out of bounds array access"],
    [/^/, ""],
];

/** @param {Error} trap @returns {string} */
const kindOf = (trap) => traps.find(([message]) => message.test(trap.message))[1];

const bytes = readFileSync(process.argv[2]);
const { exports } = new WebAssembly.Instance(new WebAssembly.Module(bytes));
console.log(`(module binary "${bytes.toString("hex").replace(/../g, "\\$&")}")`);
for (const name of Object.keys(exports).filter((name) => name.startsWith("check"))) {
    try {
        console.log(`(assert_return (invoke "${name}") (i64.const ${exports[name]()}))`);
    } catch (error) {
        if (error instanceof WebAssembly.Exception) console.log(`(assert_exception (invoke "${name}"))`);
        else if (error instanceof WebAssembly.RuntimeError) console.log(`(assert_trap (invoke "${name}") "${kindOf(error)}")`);
        else throw error;
    }
}
