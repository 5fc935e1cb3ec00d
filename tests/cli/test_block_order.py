"""What layout and jump threading leave in the machine code. tests/codegen has their rules."""
import re

from support import IS_ARM, CommandTest

COLD_ARM = """function @f(%c: i32, %p: i64) {
    branch %c, rare, join
rare: cold
    store %p, i32 0x11
    jump join
join:
    store %p, i32 0x22, offset 4
    return
}"""
HOT_ARM = """function @f(%c: i32, %p: i64) {
    branch %c, often, rare, probability 0.9
often:
    store %p, i32 0x33
    jump join
rare: cold
    store %p, i32 0x11
    jump join
join:
    store %p, i32 0x22, offset 4
    return
}"""
EMPTY_BLOCKS = """function @f(%c: i32, %p: i64) {
    branch %c, first, work
first:
    jump done
work:
    store %p, i32 0x11
    %again: i32 = load %p, offset 4
    branch %again, done, other
other:
    return
done:
    return
}"""


class BlockOrder(CommandTest):
    def outline(self, text, *options):
        """The constants that are stored, the jumps and the returns, in order. `jcc` is any conditional jump."""
        listing = self.weft("dis", "--tier=optimized", "--disable=duplicate", *options, self.write("a.weft", text)).out
        if IS_ARM:
            listing = re.sub(r"movz w\d+, #", "mov [], ", re.sub(r" b (b|0x)", " jmp b", re.sub(r"cbn?z w\d+,", "jcc", listing)))
        words = re.findall(r"(?m)(?<=\], 0x)\w+|\bjmp\b|\bj\w+(?= b)|\bret\b", listing)
        return " ".join("jcc" if word.startswith("j") and word != "jmp" else word for word in words)

    def test_exile_adds_a_jump_where_a_fall_through_broke(self):
        self.assertEqual(self.outline(COLD_ARM, "--layout=source"), "jcc 11 22 ret")
        self.assertEqual(self.outline(COLD_ARM, "--layout=exile"), "jcc 22 ret 11 jmp")

    def test_exile_removes_a_jump_to_what_is_now_next(self):
        """Whichever arm comes first needs a jump to the join, until the other is exiled."""
        swapped = HOT_ARM.replace("often, rare, probability 0.9", "rare, often, probability 0.1")
        self.assertIn("jcc 33 jmp 11 22 ret", [self.outline(text, "--layout=source") for text in (HOT_ARM, swapped)])
        for text in HOT_ARM, swapped:
            self.assertEqual(self.outline(text, "--layout=exile"), "jcc 33 22 ret 11 jmp")

    def test_pettis_hansen_lets_the_heavy_path_fall_through(self):
        text = HOT_ARM.replace(" cold", "").replace("0.9", "0.2")
        self.assertEqual(self.outline(text, "--layout=pettis-hansen"), "jcc 11 22 ret 33 jmp")

    def test_forwarded_blocks_and_shared_returns_emit_no_bytes(self):
        self.assertEqual(self.outline(EMPTY_BLOCKS, "--layout=source", "--disable=thread").count("ret"), 2)
        self.assertNotIn("jmp", threaded := self.outline(EMPTY_BLOCKS, "--layout=source"))
        self.assertEqual(threaded.count("ret"), 1)
