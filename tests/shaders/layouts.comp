#version 450
// Declared offsets and strides, row-major matrices, and whole structs copied between layouts.
layout(local_size_x = 1) in;

struct Inner { vec3 direction; uint tag; vec2 spots[2]; };
struct Record { uint id; Inner inner[2]; mat3x2 small; float weights[3]; };
struct Page { Record first, second; mat2x3 turns[2]; uvec3 last; };
layout(set = 0, binding = 0, std140, row_major) buffer Data {
    layout(offset = 32) uint header;
    layout(column_major) mat3 plain;
    Page pages[];
};

Record renumbered(Record record, uint id) {
    record.id += id;
    record.inner[id & 1u].tag ^= id;
    return record;
}

void main() {
    uint me = gl_WorkGroupID.x;
    if (me >= uint(pages.length())) return;
    Page page = pages[me];
    uint i = page.last.x & 1u, j = page.last.y % 3u;
    pages[me].first = renumbered(page.second, header);
    pages[me].second.inner[i] = page.first.inner[1u - i];
    pages[me].second.small[j] = page.first.inner[i].spots[i];
    pages[me].second.weights = page.first.weights;
    pages[me].second.weights[j] = pages[me].turns[i][1u - i][j];
    pages[me].turns[i][i] = plain[j];
    pages[me].turns[1u - i] = transpose(page.first.small);
    pages[me].last[j] = uint(pages.length());
}
