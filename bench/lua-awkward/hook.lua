-- A sandbox that counts instructions.
local function odd(x) return x * 2 + 1 end

local ticks, sum = 0, 0
debug.sethook(function() ticks = ticks + 1 end, "", 1000)
for i = 1, 5000000 do sum = sum + odd(i) % 7 end
debug.sethook()
print(sum, ticks)
