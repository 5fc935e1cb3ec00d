//! A command that uses files, timers and both pipes. It expects an empty folder as its first.
const std = @import("std");

fn files(out: *std.Io.Writer, allocator: std.mem.Allocator) !void {
    const box = std.fs.cwd();
    try box.makePath("a/b");
    try box.writeFile(.{ .sub_path = "a/b/text", .data = "weft" ** 1000 });
    try box.rename("a/b/text", "a/moved");
    const text = try box.readFileAlloc(allocator, "a/moved", 1 << 20);
    var digest: [32]u8 = undefined;
    std.crypto.hash.sha2.Sha256.hash(text, &digest, .{});
    try out.print("{x}\n", .{digest});

    var folder = try box.openDir("a", .{ .iterate = true });
    var entries = folder.iterate();
    var count: u32 = 0;
    while (try entries.next()) |_| count += 1;
    folder.close();
    try out.print("{d}\n", .{count});
    try box.deleteTree("a");
}

pub fn main() !u8 {
    var arena = std.heap.ArenaAllocator.init(std.heap.page_allocator);
    var out_buffer: [256]u8 = undefined;
    var stdout = std.fs.File.stdout().writerStreaming(&out_buffer);
    const out = &stdout.interface;

    try out.print("{s}\n", .{(try std.process.argsAlloc(arena.allocator()))[1]});
    try files(out, arena.allocator());

    var timer = try std.time.Timer.start();
    std.Thread.sleep(50 * std.time.ns_per_ms);
    try out.print("{}\n", .{timer.read() >= 50 * std.time.ns_per_ms});

    var in_buffer: [256]u8 = undefined;
    while (true) {
        const count = try std.fs.File.stdin().read(&in_buffer);
        if (count == 0) break;
        for (in_buffer[0..count]) |byte| try out.writeByte(std.ascii.toUpper(byte));
    }
    try out.flush();
    return 7;
}
