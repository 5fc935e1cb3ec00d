-- Each case runs until it is compiled, and then meets what the compiler has not seen.
local function warm(f, ...) for _ = 1, 300 do f(...) end end
local function try(f, ...) print(pcall(f, ...)) end
local function case(f, usual, ...)
  warm(f, table.unpack(usual))
  for _, arguments in ipairs{...} do
    for _ = 1, 100 do pcall(f, table.unpack(arguments, 1, 3)) end
    try(f, table.unpack(arguments, 1, 3))
    warm(f, table.unpack(usual))
  end
end
local least, most = math.mininteger, math.maxinteger

-- Arithmetic
case(function(a, b) return a + b, a - 1, a * b, -a end, {1, 2}, {most, 1}, {1.5, 2}, {"10", 1}, {{}, 1}, {1})
case(function(a) return a - 0, a + 0 end, {1}, {-0.0}, {"3"})
case(function(a, b) return a // b, a % b end, {7, 2}, {-7, 2}, {7, -2}, {least, -1}, {least, most}, {7.5, -2}, {1, -math.huge})
case(function(a) return a // 8, a % 8, a // -3, a % 10 end, {9}, {-9}, {least}, {-0.5})
case(function(a, b) return a << b, a >> b, 1 << b, a >> 70 end, {5, 1}, {-1, 64}, {-1, -3}, {2.0, least}, {1.5, 1}, {2^63, 1})
case(function(a, b) return a ^ b end, {3, 2}, {2, 0.5}, {-0.0, -1})
case(function(a, b) return a < b, a <= b, a == b end, {1, 2}, {(1 << 53) + 1, 2^53}, {most, 2^63}, {1, 0 / 0}, {"a", "b"}, {1, "2"})
case(function(a) return a == 1, a == "x", a == nil, a == 2.5 end, {1}, {1.0}, {"x"}, {2.5}, {false}, {})
case(function(a, b) return a == b end, {"a", "a"}, {("x"):rep(50), ("x"):rep(25) .. ("x"):rep(25)}, {true, true}, {print, print})

-- Loops
local function turns(a, b, c) local n, last = 0 for i = a, b, c do n, last = n + 1, i; if n > 9 then break end end return n, last end
case(turns, {1, 5, 1}, {most - 2, most, 1}, {least + 1, least, -1}, {1, 3.5, 1}, {1, math.huge, 2}, {most, math.huge, -1},
     {least, -math.huge, 1}, {1, 0 / 0, 1}, {1, 2, 0.25}, {1, 2, 0}, {1, "x", 1}, {5, 1, least})
local function walk(t) local n = 0 for i, v in ipairs(t) do n = n + i * v end return n end
case(walk, {{1, 2, 3}}, {{1, 2.5}}, {{[1] = 1, [2] = 2}}, {setmetatable({1}, {__index = {0, 5}})}, {"text"}, {})
local function total(t) local n = 0 for k, v in pairs(t) do n = n + v end return n end
case(total, {{1, 2, 3}}, {{[0] = 5, 1, 2}}, {{a = 1, [true] = 2, [2.5] = 4}},
     {setmetatable({}, {__pairs = function() return ipairs{7} end})}, {5})
case(function(collects)
  local t, n = {}, 0
  for i = 1, 6 do t[{}] = i end
  for k, v in pairs(t) do
    t[k], n = nil, n + v
    if collects then collectgarbage("step") end
  end
  return n
end, {}, {true})

-- Tables and metatables
local function behind(depth, last)
  return setmetatable({depth = depth}, {__index = depth == 0 and last or behind(depth - 1, last)})
end
local function getter(t, key) return rawget(t, "depth") .. #t .. key end
local far = behind(2, getter)
case(function(t, key) return t[key], t.name end, {far, "x"}, {far, "depth"}, {behind(1, getter), 1}, {behind(3, getter), "y"},
     {behind(2, {x = 1}), "x"}, {behind(2, function() return coroutine.isyieldable() end), "x"}, {behind(2, 5), "x"},
     {behind(2, rawequal), "x"}, {far}, {"text", "none"})
local Class = {}
Class.__index = Class
function Class:name() return "first" end
local object = setmetatable({x = 1}, Class)
local function name(o) return o:name(), o.x, o.missing end
for _, change in ipairs{
  function() function Class:name() return "second" end end,
  function() for i = 1, 40 do Class["key" .. i], object["own" .. i] = i, i end end,
  function() object.name = function() return "own" end end,
  function() object.name, object.x = nil; Class.x = "inherited" end,
  function() setmetatable(Class, {__index = function(_, key) return key end}) end,
  function() Class.__index = nil end,
} do
  warm(name, object)
  change()
  try(name, object)
end
local late = {}
local function fill(t) t.field = nil; t.field = 1; return #t, t == setmetatable({}, late), t.other end
warm(fill, setmetatable({}, late))
for _, key in ipairs{"__len", "__eq", "__index", "__newindex"} do
  late[key] = function() print(key); return 7 end
  try(fill, setmetatable({}, late))
end
case(function(t, k) return t[k] end, {{1, 2}, 1}, {{1}, 0}, {{1}, 1.0}, {{[1.5] = 2}, 1.5}, {{}, nil}, {"s", "len_"}, {nil, 1})
case(function(k, v) local t = {0}; t[k] = v; return t[1], #t end, {1, 1}, {2, 1}, {1.0, 3}, {nil, 1}, {0 / 0, 1}, {1})
case(function(x, y) local t, n = {x = x, y = y}, 0; for _ in pairs(t) do n = n + 1 end; return n, t.y end, {1, 2}, {1}, {})
case(function(t) return getmetatable(setmetatable(t, Class)) == Class end, {{}}, {setmetatable({}, {__metatable = 1})}, {1})


-- Fields that stay nil must not change where integer keys go.
local function numbered(a, n, stride)
  local t, keys = {a = a}, {}
  t.b, t.c, t.d = a, a, a
  for i = 1, n do t[i * stride % 7] = i end
  for k in pairs(t) do keys[#keys + 1] = not a and k or nil end
  return #t, table.concat(keys, " ")
end
warm(numbered, 1, 2, 1)
for n = 1, 6 do
  for stride = 1, 6 do print(numbered(nil, n, stride)) end
end

-- The library
case(function(x) return math.floor(x), math.ceil(x), math.abs(x) end, {1.5}, {1e100}, {least}, {-0.0}, {"2.5"}, {-2^63})
case(function(a, b) return math.max(a, b), math.min(a, b), math.fmod(a, b) end, {1, 2}, {2.0, 2}, {most, 2^63}, {-5, -1}, {1, 0})
case(function(s, i) return s:sub(i, i), s:byte(i) end, {"abc", 2}, {"abc", 4}, {"abc", 0}, {"abc", -1}, {("y"):rep(99), 99}, {"", least})
case(function(s, i, j) return s:sub(i, j) end, {"hello", 2, 3}, {"hello", least, most}, {"hello", -2}, {"hello", 2.0, -9})
case(function(c) return string.char(c) end, {65}, {256}, {-1})
case(function(n, ...) return select(n, ...), select("#", ...) end, {1, 2, 3}, {5}, {-1, 2}, {0})
case(function(f, x) return f:format(x) end, {"%d%%", 1}, {"%d", 1.5}, {"%5s|", "a"}, {"%s", 2.5}, {"%"}, {"%s %s", 1}, {"%d", least})
case(function(t, i) return table.concat(t, ", ", i) end, {{1, "b"}}, {{1.5}}, {{{}}}, {{"a"}, 0}, {{("z"):rep(600), 1}})
case(function(i) local t = {1, 2, 3, nil}; table.insert(t, i, 9); return table.remove(t, i + 1), table.unpack(t) end, {1}, {4}, {5}, {0})
local floor = math.floor
local function rounded(x) return math.floor(x) end
warm(rounded, 1.5)
math.floor = math.ceil
try(rounded, 1.5)
math.floor = floor

-- Calls
local function pass(f, ...) local a, b, c = f(...); return a, b, c end
case(pass, {function(x) return x end, 1}, {function() end}, {function(...) return 1, 2, ... end, 3, 4}, {type, 1},
     {setmetatable({}, {__call = function(_, x) return x, 2 end}), 1}, {nil})
local function count_down(n) if n == 0 then return "landed" end return count_down(n - 1) end
try(count_down, 1000000)
local callable = setmetatable({}, {__call = function(self, n) if n == 0 then return "called" end return self(n - 1) end})
try(callable, 300000)

-- A function that was inlined is collected, and another takes its address.
local function apply(f) return (f()) end
for i = 1, 5 do
  local f = load("return 'result " .. i .. "'")
  warm(apply, f)
  print(apply(f))
  f = nil
  collectgarbage()
end
