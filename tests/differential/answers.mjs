// usage: node answers.mjs FILE.wasm...
// Calls each export whose name starts with "check", and writes the module and what happened as a test script, FILE.wast.
// That is empty if the module traps while it is instantiated, exhausts the stack, or has nothing to call.
import { readFileSync, writeFileSync } from "node:fs";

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

/** @param {string} name @param {() => bigint} check @returns {string} */
function assertion(name, check) {
    try {
        return `(assert_return (invoke "${name}") (i64.const ${check()}))\n`;
    } catch (error) {
        if (error instanceof WebAssembly.Exception) return `(assert_exception (invoke "${name}"))\n`;
        if (error instanceof WebAssembly.RuntimeError) return `(assert_trap (invoke "${name}") "${kindOf(error)}")\n`;
        throw error;
    }
}

/** @param {Buffer} bytes @returns {string} */
function script(bytes) {
    try {
        const { exports } = new WebAssembly.Instance(new WebAssembly.Module(bytes));
        const checks = Object.entries(exports).filter(([name]) => name.startsWith("check"));
        const assertions = checks.map(([name, check]) => assertion(name, check)).join("");
        return assertions && `(module binary "${bytes.toString("hex").replace(/../g, "\\$&")}")\n${assertions}`;
    } catch {
        return "";
    }
}

for (const path of process.argv.slice(2)) writeFileSync(path.replace(/wasm$/, "wast"), script(readFileSync(path)));
