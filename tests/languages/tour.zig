//! Uses files, timers and pipes as a command, and exports a function as a plugin.
const std = @import("std");

export fn square(n: i32) i64 {
    return @as(i64, n) * n;
}

fn files(memory: std.mem.Allocator, out: *std.Io.Writer) !void {
    const box = std.fs.cwd();
    try box.makePath("a/b");
    try box.writeFile(.{ .sub_path = "a/b/new", .data = try std.process.getEnvVarOwned(memory, "WORD") });
    try box.rename("a/b/new", "a/data");
    try box.symLink("a/data", "link", .{});
    try out.print("{s}\n", .{try box.readFileAlloc(memory, "link", 100)});
    try out.print("size {d}\n", .{(try box.statFile("a/data")).size});

    var walker = try (try box.openDir(".", .{ .iterate = true })).walk(memory);
    var count: u32 = 0;
    while (try walker.next()) |_| count += 1;
    try out.print("entries {d}\n", .{count});
    try box.deleteTree("a");
    try out.print("refused {}\n", .{std.meta.isError(box.openFile("../secret", .{}))});
}

pub fn main() !u8 {
    const memory = std.heap.wasm_allocator;
    var writer = std.fs.File.stdout().writerStreaming(try memory.alloc(u8, 4096));
    const out = &writer.interface;
    try files(memory, out);

    var timer = try std.time.Timer.start();
    std.Thread.sleep(15 * std.time.ns_per_ms);
    if (timer.read() >= 15 * std.time.ns_per_ms) try out.writeAll("ticked\n");
    try out.flush();

    const input = try std.fs.File.stdin().readToEndAlloc(memory, 1 << 24);
    try out.writeAll(std.ascii.upperString(input, input));
    try out.flush();
    return 3;
}
