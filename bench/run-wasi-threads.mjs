// usage: node --no-warnings run-wasi-threads.mjs FILE
// Runs a module that uses wasi-threads on node. A Worker cannot start while the guest has the main thread, so a pool is
// started first; it is as small as the programs allow, since each Worker adds to node's time.
import { readFileSync } from "node:fs";
import { WASI } from "node:wasi";
import { Worker, isMainThread, parentPort, workerData } from "node:worker_threads";

const WORKERS = 4;

// `board` holds the last thread's id, and then a slot of these fields for each Worker.
const [TAKEN, ID, ARGUMENT, STARTED, FIELDS] = [0, 1, 2, 3, 4];

/** @typedef {{module: WebAssembly.Module, memory: WebAssembly.Memory, board: Int32Array}} Program */

/** @param {number} worker @returns {number} */
const slotOf = (worker) => 1 + worker * FIELDS;

/** Waits for a free Worker. @param {Int32Array} board @param {number} argument @returns {number} the thread's id */
function spawn(board, argument) {
    for (let worker = 0; ; worker = (worker + 1) % WORKERS) {
        const slot = slotOf(worker);
        if (Atomics.compareExchange(board, slot + TAKEN, 0, 1) !== 0) continue;
        const id = Atomics.add(board, 0, 1) + 1;
        board[slot + ID] = id;
        board[slot + ARGUMENT] = argument;
        Atomics.store(board, slot + STARTED, 1);
        Atomics.notify(board, slot + STARTED);
        return id;
    }
}

/** @param {Program} program @returns {[WASI, WebAssembly.Instance]} */
function instantiate({ module, memory, board }) {
    const wasi = new WASI({ version: "preview1", returnOnExit: true });
    const threads = { "thread-spawn": (/** @type {number} */ argument) => spawn(board, argument) };
    return [wasi, new WebAssembly.Instance(module, { ...wasi.getImportObject(), env: { memory }, wasi: threads })];
}

if (isMainThread) {
    /** @type {Program} */
    const program = {
        module: new WebAssembly.Module(readFileSync(process.argv[2])),
        memory: new WebAssembly.Memory({ initial: 512, maximum: 16384, shared: true }),
        board: new Int32Array(new SharedArrayBuffer(4 * slotOf(WORKERS))),
    };
    await Promise.all(Array.from({ length: WORKERS }, (_, worker) => new Promise((ready) =>
        new Worker(new URL(import.meta.url), { workerData: { ...program, worker } }).once("message", ready))));
    const [wasi, instance] = instantiate(program);
    process.reallyExit(wasi.start({ exports: { ...instance.exports, memory: program.memory } }));
} else {
    const { board, memory, worker } = workerData;
    const slot = slotOf(worker);
    parentPort.postMessage(0);
    for (;;) {
        Atomics.wait(board, slot + STARTED, 0);
        Atomics.store(board, slot + STARTED, 0);
        const [wasi, instance] = instantiate(workerData);
        wasi.initialize({ exports: { memory } });
        instance.exports.wasi_thread_start(board[slot + ID], board[slot + ARGUMENT]);
        Atomics.store(board, slot + TAKEN, 0);
    }
}
