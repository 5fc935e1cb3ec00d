#!/usr/bin/env node
// usage: node --no-warnings run-wasi.mjs [--dir HOST[::GUEST]] [--env NAME=VALUE] [--invoke NAME] FILE [ARG...]
//        node run-wasi.mjs --compile FILE
// Runs a WASI preview 1 module on node as `weft run` does, to compare the two: a trap is exit status 134.
// --invoke takes integer ARGs only. node's WASI is not a sandbox: give it trusted modules.
import { readFileSync, writeSync } from "node:fs";
import { WASI } from "node:wasi";

const args = process.argv.slice(2);
/** @type {Record<string, string>} */
const preopens = {};
/** @type {Record<string, string>} */
const env = {};
/** @type {string | undefined} */
let invoke;
let compileOnly = false;
while (args[0]?.startsWith("--")) {
    const option = args.shift();
    if (option === "--dir") {
        const [host, guest = host] = args.shift().split("::");
        preopens[guest] = host;
    } else if (option === "--env") {
        const [name, ...value] = args.shift().split("=");
        env[name] = value.join("=");
    } else if (option === "--invoke") invoke = args.shift();
    else if (option === "--compile") compileOnly = true;
    else throw new Error(`unknown option ${option}`);
}

const module = new WebAssembly.Module(readFileSync(args[0]));
if (compileOnly) process.exit(0);

const wasi = new WASI({ version: "preview1", args, env, preopens, returnOnExit: true });
try {
    const instance = new WebAssembly.Instance(module, wasi.getImportObject());
    if (!invoke) process.exit(wasi.start(instance));
    const { memory, _initialize } = instance.exports;
    if (memory) wasi.initialize({ exports: { memory, _initialize } });
    // Strings convert to both i32 and i64 parameters.
    for (const result of [instance.exports[invoke](...args.slice(1)) ?? []].flat()) writeSync(1, `${result}\n`);
} catch (error) {
    if (!(error instanceof WebAssembly.RuntimeError || error instanceof RangeError)) throw error;
    writeSync(2, `trap: ${error.message}\n`);
    process.exit(134);
}
