-- Debian's C modules are found and loaded, call back into compiled code, and raise errors.
local lpeg = require "lpeg"
local number = lpeg.R "09" ^ 1 / tonumber
local list = lpeg.Cf(number * ("," * number) ^ 0, function(a, b) if b == 13 then error("unlucky") end return a + b end)
local total, failures = 0, 0
for i = 1, 20000 do
  local is_ok, sum = pcall(list.match, list, "1,2," .. i % 50)
  if is_ok then total = total + sum else failures = failures + 1 end
end
print(total, failures)

local words = {}
for i = 1, 5000 do words[i] = tostring(i * 7919 % 5003) end
table.sort(words, function(a, b) return #a < #b or #a == #b and a < b end)
print(words[1], words[2500], (table.concat(words, " ", 1, 900):gsub("%d+", function(w) return w % 2 end)):sub(1, 40))

-- Continuations, and a hook that yields, meet compiled frames.
local probe = require "probe"
local function inner(i) return i + probe.yield(i) + coroutine.yield(-i) end
local co = coroutine.create(function()
  local sum = 0
  for i = 1, 3000 do sum = sum + probe.call(inner, i) + select(2, pcall(inner, 1)) end
  return "sum", sum
end)
local turns, first, second = 0
repeat
  turns = turns + 1
  if turns % 101 == 0 then probe.preempt(co, turns % 7 + 1) end
  first, second = select(2, assert(coroutine.resume(co, 2)))
until first == "sum"
print(turns, second)

-- A collection can come at any request for memory.
local function node(i, ...)
  local self = {id = i, items = {i, {i}, ...}}
  self.name, self.get = ("n%d"):format(i) .. i, function() return self.items[2][1] + i end
  self[self.name] = table.pack(self.name:match("(%a)(%d+)"))
  return self
end
local function nest(n) if n == 0 then return node(n, {n}) end local t = {n}; return (nest(n - 1)), t[1] end
local kept, check = {}, 0
for i = 1, 3000 do
  if i == 300 then probe.starve(97) end
  table.insert(kept, node(i, "x" .. i, {}))
  local old = #kept > 20 and table.remove(kept, 1) or kept[1]
  check = check + old.get() + #old.items[3] + #old[old.name][2] + coroutine.wrap(nest)(i % 9).items[3][1]
end
probe.starve(0)
print(check)
