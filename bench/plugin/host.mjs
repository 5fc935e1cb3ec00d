// The measures of host.c that mean the same on node. Its collector frees the instances.
import { readFileSync } from "node:fs";

const CALLS = 10_000_000;
const LIVE = 10_000;
const module = new WebAssembly.Module(readFileSync(0));

/** @returns {Record<string, (a: number, b: number) => number>} */
function startPlugin() {
    const { exports } = new WebAssembly.Instance(module, { host: { add: (a, b) => a + b } });
    exports.add(1, 2);
    return exports;
}

/** @param {() => void} work @returns {number} microseconds of processor time */
function timeOf(work) {
    const start = process.cpuUsage();
    work();
    const { user, system } = process.cpuUsage(start);
    return user + system;
}

const { add, call_host } = startPlugin();
const inward = timeOf(() => { for (let i = 0; i < CALLS; i++) add(i, 1); });
console.log(`a call into the guest\t${(inward * 1000 / CALLS).toFixed(1)} ns`);
console.log(`a call out to the host\t${(timeOf(() => call_host(CALLS, 0)) * 1000 / CALLS).toFixed(1)} ns`);

const before = process.memoryUsage.rss();
const live = Array.from({ length: LIVE }, startPlugin);
console.log(`each of 10,000 live instances\t${((process.memoryUsage.rss() - before) / 1024 / LIVE).toFixed(1)} kB`);
live.length = 0;
const cycling = timeOf(() => { for (let i = 0; i < 2 * LIVE; i++) startPlugin(); });
console.log(`an instance made, called and freed\t${(cycling / (2 * LIVE)).toFixed(1)} µs`);
