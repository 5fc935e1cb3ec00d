-- Calls: recursion that cannot be inlined away, and a search that backtracks.
local function fibonacci(n)
  if n < 2 then return n end
  return fibonacci(n - 1) + fibonacci(n - 2)
end

local function takeuchi(x, y, z)
  if y >= x then return z end
  return takeuchi(takeuchi(x - 1, y, z), takeuchi(y - 1, z, x), takeuchi(z - 1, x, y))
end

local function is_safe(queens, row, column)
  for other = 1, row - 1 do
    local distance = math.abs(queens[other] - column)
    if distance == 0 or distance == row - other then return false end
  end
  return true
end

local function place(queens, row, size)
  if row > size then return 1 end
  local count = 0
  for column = 1, size do
    if is_safe(queens, row, column) then
      queens[row] = column
      count = count + place(queens, row + 1, size)
    end
  end
  return count
end

print(fibonacci(33), takeuchi(27, 18, 9), place({}, 1, 10))
