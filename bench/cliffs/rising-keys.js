// A table of ten pending requests, keyed by a rising number. In the control the numbers come round again.
var pending = {}, listed = 0, mask = CONTROL ? 15 : -1;
for (var id = 0; id < 3e6; id++) {
  pending[id & mask] = true;
  if (id >= 10) delete pending[(id - 10) & mask];
  if (id % 100 === 0) listed += Object.keys(pending).length;
}
print(listed);
