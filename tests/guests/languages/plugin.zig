//! A reactor that uses the allocator and vectors.
const std = @import("std");

export fn sum_of_squares(count: u32) u64 {
    const numbers = std.heap.page_allocator.alloc(@Vector(2, u64), count / 2) catch return 0;
    defer std.heap.page_allocator.free(numbers);
    for (numbers, 0..) |*pair, index| pair.* = .{ 2 * index + 1, 2 * index + 2 };
    var sums: @Vector(2, u64) = @splat(0);
    for (numbers) |pair| sums += pair * pair;
    return @reduce(.Add, sums);
}
