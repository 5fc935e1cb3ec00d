"""Buffer addresses, variable pointers and storage images, in lanes and one invocation at a time."""
import struct

from test_compute import ShaderTest, words

WAYS = ["always", "never"]
REFERENCES = """#extension GL_EXT_buffer_reference2 : require
    #extension GL_ARB_gpu_shader_int64 : require
    layout(buffer_reference) buffer Node;
    layout(buffer_reference, buffer_reference_align = 8) buffer Node { Node next; uint weight, unused; };
    layout(buffer_reference, buffer_reference_align = 4) buffer Words { uint items[]; };
    layout(push_constant) uniform Push { Node head; };"""


def address(set_, binding, offset=0):
    return struct.pack("<Q", (1 + 64 * set_ + binding << 32) + offset)


class Addresses(ShaderTest):
    def test_a_list_that_runs_through_two_buffers(self):
        shader = self.main("""uint me = gl_LocalInvocationIndex, sum = 0u;
            for (Node each = head + me % 2u; uint64_t(each) != 0ul; each = each.next) sum += each.weight;
            Words(uint64_t(head) + 32ul).items[me] = sum;
            atomicAdd((head + me % 2u).unused, 1u);""", REFERENCES, size=9)
        first = address(1, 2, 16) + words(1, 0) + address(0, 0) + words(20, 0)
        self.write("second.bin", bytes(16) + bytes(8) + words(300, 0))
        self.write("push.bin", address(0, 0))
        for lanes in WAYS:
            result = self.result(shader, first + bytes(36), "--buffer", "1:2=second.bin", "--push", "push.bin", "--lanes", lanes)
            self.assertEqual(result, first[:12] + words(5) + first[16:28] + words(4, *[301, 321] * 4, 301))

    def test_an_address_is_checked_against_the_buffers_that_were_given(self):
        shader = self.main("Words(head).items[gl_LocalInvocationIndex] = 1u;", REFERENCES, size=8)
        for pointer, invocation in [(address(0, 0, 44), 5), (address(0, 1), 0), (bytes(8), 0), (b"\xff" * 8, 0),
                                    (address(0, 0, -4), 0), (address(12, 0), 0)]:
            for lanes in WAYS:
                self.fails(shader, "--push", self.write("push.bin", pointer), "--lanes", lanes, status=134,
                           saying=f"invocation ({invocation}, 0, 0) reaches outside the memory that was given")


class VariablePointers(ShaderTest):
    def module(self, body):
        """`%me` is the local index of one of four invocations."""
        name = self.assembly("%me = OpLoad %uint %index\n%is_low = OpULessThan %bool %me %two\n" + body, """
            %four = OpConstant %uint 4
            %Four = OpTypeArray %uint %four
            %to_Four = OpTypePointer Workgroup %Four
            %to_shared = OpTypePointer Workgroup %uint
            %to_input = OpTypePointer Input %uint
            %null = OpConstantNull %to_word
            %left = OpVariable %to_Four Workgroup
            %right = OpVariable %to_Four Workgroup
            %index = OpVariable %to_input Input""",
                             "OpDecorate %index BuiltIn LocalInvocationIndex OpDecorate %to_word ArrayStride 4")
        text = (self.folder / name).read_text().replace("LocalSize 1", "LocalSize 4")
        return self.write(name, "OpCapability VariablePointers " + text)

    def gives(self, body, contents, expected):
        for lanes in WAYS:
            self.assertEqual(self.result(self.module(body), contents, "--lanes", lanes), expected)

    def test_a_pointer_walks_along_a_buffer(self):
        self.gives("""%start = OpPtrAccessChain %to_word %first %me
            OpBranch %loop
            %loop = OpLabel
            %p = OpPhi %to_word %start %entry %next %loop
            %next = OpPtrAccessChain %to_word %p %four
            %distance = OpPtrDiff %uint %p %first
            OpStore %p %distance
            %more = OpPtrEqual %bool %p %start
            OpLoopMerge %done %loop None
            OpBranchConditional %more %loop %done
            %done = OpLabel""", bytes(36), words(*range(8), 0))

    def test_a_choice_between_workgroup_variables(self):
        self.gives("""%in_left = OpAccessChain %to_shared %left %me
            %in_right = OpAccessChain %to_shared %right %me
            %p = OpSelect %to_shared %is_low %in_left %in_right
            OpStore %in_right %one
            OpStore %p %four
            %a = OpLoad %uint %in_left
            %b = OpLoad %uint %in_right
            %twice = OpIAdd %uint %a %a
            %sum = OpIAdd %uint %twice %b
            %out = OpAccessChain %to_word %data %zero %me
            OpStore %out %sum""", bytes(16), words(9, 9, 4, 4))

    def test_null_and_stray_pointers_trap(self):
        for body in ["%p = OpSelect %to_word %is_low %first %null",
                     "%back = OpISub %uint %zero %me\n%p = OpPtrAccessChain %to_word %second %back"]:
            for lanes in WAYS:
                self.fails(self.module(body + "\nOpStore %p %one"), "--lanes", lanes, status=134,
                           saying="invocation (2, 0, 0) reaches outside")


class Images(ShaderTest):
    def convert(self, source, target, body, texels, size, extent="3,2"):
        """Runs a shader of 4 by 3 invocations from the image 0:1 to the image 0:0."""
        shader = self.glsl(f"""layout(local_size_x = 4, local_size_y = 3) in;
            layout(binding = 0, {target} to; layout(binding = 1, {source} from;
            void main() {{ ivec2 at = ivec2(gl_GlobalInvocationID); {body} }}""")
        results = [self.result(shader, bytes(size), "--buffer", f"0:1={self.write('from.bin', texels)}", "--lanes", lanes,
                               "--image", f"0:0={extent}", "--image", f"0:1={extent}") for lanes in WAYS]
        self.assertEqual(*results)
        return results[0]

    def test_texels_outside_read_as_zero_and_are_not_written(self):
        self.assertEqual(self.convert("r16i) uniform iimage2D", "rg32i) uniform iimage2D",
                                      "imageStore(to, at, imageLoad(from, at - ivec2(1, 0)).xwww * imageSize(to).xyxx);",
                                      struct.pack("<6h", 1, -2, 3, 4, 5, 6), 48),
                         struct.pack("<12i", 0, 2, 3, 2, -6, 2, 0, 2, 12, 2, 15, 2))

    def test_formats(self):
        copy = "imageStore(to, at, imageLoad(from, at));"
        self.assertEqual(self.convert("rgba8) uniform image2D", "rgba16f) uniform image2D", copy, bytes([0, 51, 102, 255]), 8, "1"),
                         struct.pack("<4e", 0, 0.2, 0.4, 1))
        self.assertEqual(self.convert("rgba32f) uniform image2D", "rgba8_snorm) uniform image2D", copy,
                                      struct.pack("<4f", -2, -0.25, 0.5, 1), 4, "1"), struct.pack("<4b", -127, -32, 64, 127))
        self.assertEqual(self.convert("rg16_snorm) uniform image2D", "rgba16) uniform image2D", copy,
                                      struct.pack("<2h", -5, 32767), 8, "1"), struct.pack("<4H", 0, 65535, 0, 65535))

    def test_layers_and_atomics(self):
        self.assertEqual(self.convert("r8ui) uniform uimage2DArray", "r32ui) uniform uimage3D",
                                      "imageAtomicAdd(to, ivec3(at.x % 2, 0, at.y), imageLoad(from, ivec3(at.x / 2, 0, at.y)).x);",
                                      bytes([1, 2, 3, 4, 5, 6]), 24, "2,1,3"),
                         words(3, 3, 7, 7, 11, 11))

    def test_an_image_needs_its_extent(self):
        shader = self.glsl("layout(binding = 0, r32ui) uniform uimage2D to; void main() { imageAtomicAdd(to, ivec2(4), 1u); }")
        self.fails(shader, status=1, saying="no width and height are given for the image 0:0 (%to)")
        self.fails(shader, "--image", "0:0=4,3", status=1, saying="does not match the extent and the format of the image 0:0")
        self.fails(shader, "--image", "0:0=4,4", status=134, saying="reaches outside the image 0:0 (%to) of 64 bytes")
        self.fails(shader, "--image", "0:0=4,0", status=2, saying="--image takes SET:BINDING=X[,Y,Z]")
        self.fails(shader, "--image", "0:1=4", status=2, saying="needs a --buffer 0:1")
