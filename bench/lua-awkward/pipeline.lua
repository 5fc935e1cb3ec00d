-- A sieve of coroutines, each of which resumes the one before.
local function numbers(last)
  return coroutine.wrap(function()
    for n = 2, last do coroutine.yield(n) end
  end)
end

local function without_multiples(prime, source)
  return coroutine.wrap(function()
    for n in source do
      if n % prime ~= 0 then coroutine.yield(n) end
    end
  end)
end

local count = 0
for _ = 1, 500 do
  local source = numbers(400)
  local prime = source()
  while prime do
    count, source = count + 1, without_multiples(prime, source)
    prime = source()
  end
end
print(count)
