-- Strings: building text, scanning it by characters and by patterns, and counting words.
local state = 3
local function random(limit)
  state = state * 16807 % 2147483647
  return state % limit + 1
end

local function make_text(count)
  local syllables, parts = {"ka", "lo", "mi", "ne", "su", "tra", "vo", "zen"}, {}
  for i = 1, count do
    local word = syllables[random(8)] .. syllables[random(8)] .. syllables[random(8)]
    parts[#parts + 1] = i % 7 == 0 and string.format("%s=%d", word, random(1000)) or word
  end
  return table.concat(parts, " ")
end

local function scan(text)
  local tokens, start = 0, 1
  for i = 1, #text + 1 do
    local c = text:sub(i, i)
    if c == " " or c == "=" or c == "" then
      if #text:sub(start, i - 1) > 0 then tokens = tokens + 1 end
      start = i + 1
    end
  end
  return tokens
end

local function checksum(text)
  local sum = 0
  for i = 1, #text do sum = (sum * 31 + text:byte(i)) % 1000003 end
  return sum
end

local function count_words(text)
  local counts, different = {}, 0
  for word in text:gmatch("%a+") do counts[word] = (counts[word] or 0) + 1 end
  for _ in pairs(counts) do different = different + 1 end
  return different
end

local total = 0
for _ = 1, 40 do
  local text = make_text(20000)
  total = total + scan(text) + checksum(text) + count_words(text) + #text:gsub("=%d+", "")
end
print(total)
