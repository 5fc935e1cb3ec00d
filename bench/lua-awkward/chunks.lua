-- Chunks that are loaded, grow hot and are dropped.
local sum = 0
for round = 1, 2000 do
  local turns = 4000 << round % 4
  sum = sum + load(("local s = 0 for i = 1, %d do s = s + i %% %d end return s"):format(turns, round + 1))()
end
print(sum)
