"""What optimized code for AArch64 leaves out or shares, and that it still does the same."""
import re
import unittest

from support import IS_ARM, CommandTest

SEARCH = """function @main(%x: i64, %y: i64) -> i64 {
    %less = lt_s %x, %y
    branch %less, below, rest
rest:
    %more = gt_s %x, BOUND
    branch %more, above, same
below:
    return i64 -1
above:
    return i64 1
same:
    return i64 0
}"""

RARE_WAYS = """function @twice(%x: i64) -> i64 {
    %sum = add %x, %x
    return %sum
}

function @main(%n: i32, %x: i64) -> i64 {
    switch %n, [a, b, c], usual
""" + "".join(f"""{name}: cold
    %{name}0 = add %x, i64 {number}
    %{name}1 = call @twice(%{name}0)
    %{name}2 = mul %{name}1, %{name}1
    %{name}3 = xor %{name}2, i64 255
    jump done(%{name}3)
""" for number, name in enumerate("abc", 1)) + """usual:
    jump done(%x)
done(%r: i64):
    %out = call @twice(%r)
    %last = add %out, i64 1
    return %last
}"""

STORES = """(module (memory 1) (func (export "f") (param i32 i32) (loop
    (i32.store offset=FIRST (local.get 0) (local.get 1))
    (i32.store offset=SECOND (local.get 0) (local.get 1))
    (i32.store (i32.const 64) (local.get 1))
    (br_if 0 (local.tee 1 (i32.sub (local.get 1) (i32.const 1)))))))"""


@unittest.skipUnless(IS_ARM, "not on this CPU")
class Code(CommandTest):
    OPTIONS = ["--tier=optimized", "--disable=inline"]

    def count(self, pattern, name):
        return len(re.findall(pattern, self.weft("dis", *self.OPTIONS, name).out))

    def results(self, *inputs):
        return [int(self.weft("run", *self.OPTIONS, "a.weft", *each).out) for each in inputs]

    def test_a_comparison_is_not_repeated(self):
        for bound, count, results in ("%y", 1, [-1, 0, 1]), ("i64 7", 2, [-1, 0, 0]):
            self.write("a.weft", SEARCH.replace("BOUND", bound))
            self.assertEqual(self.count(r" cmp x", "a.weft"), count)
            self.assertEqual(self.results((4, 5), (5, 5), (6, 5)), results)

    def test_rare_blocks_share_their_calls_and_their_endings(self):
        self.write("a.weft", RARE_WAYS)
        self.assertEqual((self.count(r"adrp x16, \[@twice", "a.weft"), self.count(" mul ", "a.weft")), (2, 1))
        self.assertEqual(self.results(*((n, 10) for n in range(4))), [*(2 * ((20 + 2 * n) ** 2 ^ 255) + 1 for n in (1, 2, 3)), 21])

    def test_a_store_is_probed_unless_an_access_just_above_has_succeeded(self):
        for first, second, probes in (8, 0, 1), (0, 8, 2), (8192, 0, 2):
            module = self.wat(STORES.replace("FIRST", str(first)).replace("SECOND", str(second)))
            self.assertEqual(self.count(r"ldr wzr", module), probes)
