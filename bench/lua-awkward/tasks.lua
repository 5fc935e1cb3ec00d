-- Tasks that yield from deep within their calls, and so return through frames that have no code left.
local function wait(depth)
  if depth == 0 then return coroutine.yield(1) end
  return 1 + wait(depth - 1)
end

local tasks = {}
for i = 1, 100 do
  tasks[i] = coroutine.wrap(function()
    while true do wait(i % 20) end
  end)
end

local sum = 0
for _ = 1, 8000 do
  for _, task in ipairs(tasks) do sum = sum + task(1) end
end
print(sum)
