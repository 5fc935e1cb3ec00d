-- Library functions that have a faster way, on seeded random arguments.
math.randomseed(1)
local sum, count = 0, 0
local function note(...)
  for i = 1, select("#", ...) do
    local text = string.format("%q", (select(i, ...)))
    for j = 1, #text do sum = sum * 31 + text:byte(j) end
  end
  count = count + 1
  if count % 2000 == 0 then print(count, sum) end
end
local function one_of(list) return list[math.random(#list)] end
local function some_of(list, most)
  local chosen = {}
  for i = 1, math.random(0, most) do chosen[i] = one_of(list) end
  return table.concat(chosen)
end

local parts = {"a", "b", "1", " ", ".", "%a", "%D", "%s", "%w", "%z", "%.", "%", "[ab]", "[^a]", "[a-c]", "[]]", "[^]]", "[a-]", "[%d-]",
               "[%]a]", "[a-%]]", "[", "]", "*", "+", "-", "?", "*", "+", "(", ")", "(.)", "(%a*)", "()", "^", "$", "%b()", "%baa",
               "%f[%w]", "%f[%z]", "%f", "%1", "\0", "\200"}
local letters = {"a", "a", "b", "c", "1", " ", "(", ")", "]", "-", "^", ".", "\0", "\200"}
local function search(s, p, i) note(s:find(p, i)); note(s:match(p, i)); note(s:find(p, i, true)) end
local function replace(s, p, i) note(s:gsub(p, "<%0>")); for a, b in s:gmatch(p, i) do note(a, b) end end
for _ = 1, 12000 do
  local s, p, i = some_of(letters, 8), some_of(parts, 4), math.random(-1, 4)
  note(pcall(search, s, p, i))
  note(pcall(replace, s, p, i))
end

local numbers = {0, -0.0, 0.5, 1.5, 2.5, 0.125, -0.004, 1e-4, 1e-5, 0.1 + 0.2, 999999999.9999, 1e15, 2^53, 1 / 0, -7, math.mininteger}
local function number()
  return one_of{one_of(numbers), math.random(-9999, 9999) / one_of{1, 3, 8, 10, 1000}, math.random(-300, 300), math.random(0),
                math.random() * 10^math.random(-6, 18)}
end
local function format(f, x) return f:format(x) end
for _ = 1, 12000 do
  local x, y = number(), number()
  local f = "%" .. some_of({"-", "0", "+"}, 1) .. some_of({"1", "8", "12"}, 1) .. some_of({".0", ".2", ".9", ".11"}, 1) .. one_of{"d", "f", "f", "s", "x", "X"}
  note(pcall(format, f, one_of{x, x, x, "text", "a\0b"}))
  note(tostring(x), x .. "", tonumber(x .. one_of{"", " ", "x"}), table.concat({x, y}, " "))
  local remainder = (x + 0.0) % y
  note(remainder == remainder and remainder)
end

for _ = 1, 60 do
  local list, make = {}, one_of{number, math.random, function() return math.random(0) end, function() return math.random(9) - 4.5 end}
  for i = 1, math.random(50, 200) do list[i] = make() end
  if make == number then for i, x in ipairs(list) do list[i] = x + 0.0 end end
  table.sort(list)
  note(table.unpack(list))
end
print(count, sum)
