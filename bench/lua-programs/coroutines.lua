-- Coroutines: a pipeline of generators, and a scheduler of many short tasks.
local function numbers(last)
  return coroutine.wrap(function()
    for i = 1, last do coroutine.yield(i) end
  end)
end

local function squares(source)
  return coroutine.wrap(function()
    for number in source do
      if number % 3 ~= 0 then coroutine.yield(number * number % 1009) end
    end
  end)
end

local total = 0
for square in squares(numbers(2000000)) do total = total + square end

local function task(id)
  for step = 1, 20 do total = (total + id * step + coroutine.yield(step)) % 1000003 end
end

for _ = 1, 100 do
  local tasks = {}
  for id = 1, 500 do tasks[id] = coroutine.create(task) end
  local is_busy = true
  while is_busy do
    is_busy = false
    for id, each in ipairs(tasks) do
      if coroutine.status(each) ~= "dead" then
        assert(coroutine.resume(each, id))
        is_busy = true
      end
    end
  end
end
print(total)
