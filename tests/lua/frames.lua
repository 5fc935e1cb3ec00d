-- What can see the stack must find it as the interpreter would have left it.
local ROUNDS = 20000

local function inner(x, is_last, ...)
  local doubled = x * 2.0
  if is_last then
    print(debug.traceback("here", 1))
    for level = 1, 3 do
      for index = 1, 3 do
        local name, value = debug.getlocal(level, index)
        print(name, type(value) == "function" or value)
      end
    end
    print(debug.getlocal(1, -1))
  end
  return doubled
end
local function passing(x, is_last) return inner(x + 1, is_last, "extra") end
local function outer(x, is_last)
  local unused = x * 3
  return (passing(x, is_last)) + 1
end
for i = 1, ROUNDS do outer(i, i == ROUNDS) end

-- Messages name variables, and handlers see every frame.
local settings = {size = 1}
local function area(shape) return shape.width * settings.size end
local function sum(shapes) local n = 0 for i = 1, #shapes do n = n + area(shapes[i]) end return n end
local shapes = {}
for i = 1, ROUNDS do shapes[i] = {width = i} end
for _, last in ipairs{{}, 5, {width = "wide"}} do
  shapes[ROUNDS] = last
  print(xpcall(sum, debug.traceback, shapes))
end

-- The debug library changes a local of a running loop, to another type.
local function change(i) if i == ROUNDS // 2 then debug.setlocal(2, 1, 0.5) end end
print((function() local step, n = 1, 0; for i = 1, ROUNDS do change(i); n = n + step end; return n end)())

-- A hook that is set in a compiled loop sees the very next line.
local events = {}
local function hook(event, line) events[#events + 1] = event .. (line or "") end
local function watch(i) if i == ROUNDS - 1 then debug.sethook(hook, "crl") end end
for i = 1, ROUNDS do
  watch(i)
  outer(i)
end
debug.sethook()
print(table.concat(events, " "))
debug.sethook(function() error("too long") end, "", 100000)
print(pcall(function() while true do outer(1) end end))
debug.sethook()

-- The stack overflows at the same depth, and moves many times on the way.
local depth = 0
local function dive(n) depth = n; return 1 + dive(n + 1) end
for _ = 1, 2 do print(pcall(dive, 1)); print(depth) end
local endless = setmetatable({}, {__index = function(t, k) return t[k + 1] + 1 end})
for _ = 1, 10 do assert(select(2, pcall(function() return endless[1] end)):find("stack overflow")) end

-- Yields pass through inlined functions, metamethods, iterators and protected calls.
local Slow = {__add = function(a, b) return coroutine.yield(b) end, __lt = function() return coroutine.yield(1) > 3 end}
local function step(_, i) if i < 3 then return i + 1, coroutine.yield(i) end end
local co = coroutine.wrap(function()
  local slow, n = setmetatable({}, Slow), 0
  for i = 1, ROUNDS // 10 do
    n = n + (slow + i) + (slow < slow and 1 or 0)
    for _, v in step, nil, 0 do n = n + v end
    n = n + select(2, pcall(function() error(coroutine.yield(i) + 0) end))
  end
  return "total", n
end)
local turn, first, second = 0
repeat
  turn = turn + 1
  first, second = co(turn % 7)
until first == "total"
print(turn, second)

-- Each turn of a loop has its own variable, and variables are closed in order.
local getters, closed = {}, 0
local closing = setmetatable({}, {__close = function() closed = closed * 3 % 1009 + 1 end})
for i = 1, ROUNDS do
  local guard <close> = i % 2 == 0 and closing
  local value = i
  local function bump() value = value + 0.5 end
  bump()
  getters[i] = function() return value end
  value = value * 2
end
print(getters[1](), getters[ROUNDS](), closed)

-- The collector keeps what only a compiled frame holds, and sees stores into old objects.
for _, mode in ipairs{"incremental", "generational"} do
  collectgarbage(mode)
  local old, weak, finalized, latest = {}, setmetatable({}, {__mode = "v"}), 0, nil
  local function keep(x) latest = x end
  local Finalized = {__gc = function() finalized = finalized + 1 end}
  for i = 1, 5 * ROUNDS do
    local held = {i}
    weak[1] = held
    old[i % 100 + 1], old.field = {x = {i}}, {i}
    keep({i})
    setmetatable({}, Finalized)
    assert(weak[1][1] == i and old.field[1] == i and latest[1] == i)
    assert(i <= 100 or old[(i + 1) % 100 + 1].x[1] == i - 99)
  end
  collectgarbage()
  collectgarbage()
  print(mode, finalized, weak[1], collectgarbage("count") < 20000)
end

-- A stripped function names no locals, and must keep them all the same.
local stripped = load(string.dump(function(weak, probe, rounds)
  local is_kept = true
  for i = 1, rounds do
    local held = {}
    weak[1] = held
    is_kept = probe[i] and is_kept
  end
  return is_kept
end, true))
local cache = setmetatable({}, {__mode = "v"})
print(stripped(cache, setmetatable({}, {__index = function(_, i)
  if i % 5000 == 0 then collectgarbage() end
  return cache[1] ~= nil
end}), 2 * ROUNDS))

-- The frames of protected calls hold what the library puts there, and next knows no unset field.
local function temporaries() local n = 0; while debug.getlocal(2, n + 1) do n = n + 1 end; return n end
local function protected(x)
  return select(2, pcall(temporaries, x)), select(2, xpcall(temporaries, print, x)), pcall(next, {a = x}, "a")
end
for _ = 1, ROUNDS do protected(1) end
print(protected(nil))

-- A coroutine that has yielded from deep within compiled calls returns through all of them.
local function descend(depth, last)
  if depth == 0 then return last(coroutine.yield()) end
  local guard <close> = depth == 2 and setmetatable({}, {__close = function() coroutine.yield() end}) or nil
  return 1 + descend(depth - 1, last), depth
end
local through = setmetatable({}, {__index = function(_, last) return (descend(3, last)) end})
local function finish(last, hook)
  local co = coroutine.create(function() return descend(5, last) + through[last], pcall(descend, 4, last) end)
  local results = {coroutine.resume(co)}
  if hook then debug.sethook(co, hook, "r") end
  while coroutine.status(co) == "suspended" do results = {coroutine.resume(co, 1)} end
  return table.unpack(results)
end
for _ = 1, ROUNDS // 5 do finish(math.abs) end
local returns = 0
print(finish(math.abs, function() returns = returns + 1 end))
print(returns, finish(function(x) return x + 0.5 end))
print(finish(function() print(debug.traceback()) return {} end))

-- A count hook is called at the same instructions.
local lines = {}
debug.sethook(function() lines[#lines + 1] = debug.getinfo(2, "l").currentline end, "", 7)
for i = 1, 20 do
  returns = returns + i
end
debug.sethook()
print(table.concat(lines, " "))
