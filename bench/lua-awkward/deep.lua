-- Recursion that is far deeper than compiled frames may go.
local function depth(n)
  if n == 0 then return 0 end
  return 1 + depth(n - 1)
end

local sum = 0
for _ = 1, 80 do sum = sum + depth(150000) end
print(sum)
