-- A real library: Debian's lua-dkjson writes and reads a catalogue.
local json = require "dkjson"

local catalogue = {}
for i = 1, 400 do
  catalogue[i] = {
    id = i, name = "item number " .. i, price = i + 0.25, available = i % 3 ~= 0,
    tags = {"red", "large", "tag" .. i % 17}, note = 'a "quoted" word\nand a line',
    size = {width = i % 50, height = i % 70, depth = 3},
  }
end

local total = 0
for _ = 1, 40 do
  local text = json.encode(catalogue)
  local copy = json.decode(text)
  total = total + #text + copy[400].size.height + #copy[17].tags
end
print(total)
