// usage: node answers.mjs FILE.wasm
// Calls each export whose name starts with "check", and prints what happened as script commands.
import { readFileSync } from "node:fs";

// Where V8 has one message for two kinds of trap, any kind will do.
const traps = [
    [/^unreachable/, "unreachable"],
    [/by zero/, "integer divide by zero"],
    [/^divide result/, "integer overflow"],
    [/^memory access/, "out of bounds memory access"],
    [/^/, ""],
];

const { exports } = new WebAssembly.Instance(new WebAssembly.Module(readFileSync(process.argv[2])));
for (const name of Object.keys(exports).filter((name) => name.startsWith("check"))) {
    try {
        console.log(`(assert_return (invoke "${name}") (i64.const ${exports[name]()}))`);
    } catch (error) {
        if (!(error instanceof WebAssembly.RuntimeError)) throw error;
        const [, kind] = traps.find(([message]) => message.test(error.message));
        console.log(`(assert_trap (invoke "${name}") "${kind}")`);
    }
}
