-- Closures: making them, passing them, iterating with them, and extra arguments.
local function map(list, f)
  local result = {}
  for i, item in ipairs(list) do result[i] = f(item) end
  return result
end

local function filter(list, keeps)
  local result = {}
  for _, item in ipairs(list) do
    if keeps(item) then result[#result + 1] = item end
  end
  return result
end

local function fold(list, f, sum)
  for i = 1, #list do sum = f(sum, list[i]) end
  return sum
end

local function compose(f, g) return function(...) return f(g(...)) end end

local function range(last)
  local i = 0
  return function()
    i = i + 1
    if i <= last then return i end
  end
end

local function sum(...)
  local total = 0
  for i = 1, select("#", ...) do total = total + select(i, ...) end
  return total
end

local numbers, total = {}, 0
for i in range(50) do numbers[i] = i end
for round in range(60000) do
  local shift = compose(function(x) return x + round end, function(x) return x * 3 end)
  local odd = filter(map(numbers, shift), function(x) return x % 2 == 1 end)
  total = fold(odd, function(a, b) return (a + b) % 1000003 end, total)
  for i in range(10) do total = total + sum(i, round, 1) end
end
print(total)
