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
