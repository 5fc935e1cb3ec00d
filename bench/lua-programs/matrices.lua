-- Numeric: products of matrices, a sieve and a fractal.
local function matrix(n, seed)
  local rows = {}
  for i = 1, n do
    local row = {}
    for j = 1, n do row[j] = ((i * seed + j * 7) % 19) / 19 end
    rows[i] = row
  end
  return rows
end

local function product(a, b)
  local n, c = #a, {}
  for i = 1, n do
    local left, row = a[i], {}
    for j = 1, n do
      local sum = 0
      for k = 1, n do sum = sum + left[k] * b[k][j] end
      row[j] = sum
    end
    c[i] = row
  end
  return c
end

local function count_primes(limit)
  local is_prime, count = {}, 0
  for i = 1, limit do is_prime[i] = true end
  for i = 2, limit do
    if is_prime[i] then
      count = count + 1
      for multiple = i * 2, limit, i do is_prime[multiple] = false end
    end
  end
  return count
end

local function fractal(size)
  local inside = 0
  for row = 0, size - 1 do
    for column = 0, size - 1 do
      local cx, cy = 3 * column / size - 2, 2 * row / size - 1
      local x, y, turns = 0, 0, 0
      while turns < 100 and x * x + y * y <= 4 do
        x, y, turns = x * x - y * y + cx, 2 * x * y + cy, turns + 1
      end
      if turns == 100 then inside = inside + 1 end
    end
  end
  return inside
end

local m, primes = nil, 0
for seed = 1, 5 do m = product(matrix(200, seed), matrix(200, 3)) end
for _ = 1, 40 do primes = primes + count_primes(100000) end
print(string.format("%.4f", m[100][50]), primes, fractal(600))
