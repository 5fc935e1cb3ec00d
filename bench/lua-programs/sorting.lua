-- Tables: table.sort, with and without a function that compares.
local state = 7
local function random(limit)
  state = state * 16807 % 2147483647
  return state % limit
end

local sum = 0
for _ = 1, 8 do
  local numbers, people = {}, {}
  for i = 1, 40000 do
    numbers[i] = random(1000000)
    people[i] = {age = random(90), id = i}
  end
  table.sort(numbers)
  table.sort(people, function(a, b)
    if a.age ~= b.age then return a.age > b.age end
    return a.id < b.id
  end)
  sum = sum + numbers[1000] + people[1000].id
end
print(sum)
