"""usage: lua_programs.py SEED

Makes Lua programs that print the same on every correct Lua. Their functions run long enough to be
compiled, and then meet other types, other callees, metamethods, errors and yields."""
import random
import sys

PRELUDE = r"""
local sum, round, fuel = 0, 0, 0
local function text(v)
  if v ~= v then return "nan" end
  local kind = type(v)
  if math.type(v) == "float" then return string.format("%a", v) end
  if kind == "table" or kind == "function" or kind == "thread" then return kind end
  return tostring(v)
end
local function note(...)
  sum = sum * 31 + select("#", ...)
  for i = 1, select("#", ...) do
    local v = select(i, ...)
    if math.type(v) == "integer" then sum = sum * 33 + v else
      local s = text(v)
      if TRACE then print(round, s) end
      for j = 1, #s do sum = sum * 33 + s:byte(j) end
    end
  end
  return ...
end
local function pick(late, usual, rare) if round >= late and round % 3 == 0 then return rare end return usual end
local function pause(x) if coroutine.isyieldable() and round % 5 == 0 then coroutine.yield(x) end return x end
local function grow(n) if n == 0 then return 0 end return 1 + grow(n - 1) end
local function peek(index) local name, v = debug.getlocal(2, index); return note(name, v) end
local function poke(name, v)
  for index = 1, 20 do if debug.getlocal(2, index) == name then debug.setlocal(2, index, v) end end
end
local function where()
  for level = 2, 3 do
    local info = debug.getinfo(level, "ltn")
    if info then note(info.currentline, info.istailcall, info.name) end
  end
end
local function spread(n, ...) if n <= 0 then return ... end return spread(n - 1, n, ...) end
local function range(n) local i = 0 return function() i = i + 1 if i <= n then return i, i * 0.5 end end end
local function closer() return setmetatable({}, {__close = function(_, e) note(e ~= nil); pause(1) end}) end
local function shape(t)
  note(#t, table.unpack(t))
  for k in pairs(t) do if type(k) == "string" then return end end -- they take other nodes in each run
  for k in pairs(t) do note(k) end
end
local Base = {kind = 1}
Base.__index = Base
function Base:get() return self.x end
function Base:add(n) self.y = n; return self.x + n end
local Derived = setmetatable({kind = 2.5}, Base)
Derived.__index = Derived
function Derived:get() return self.y, self.x end
local Boxed = {}
local function box(x) return setmetatable({x = x}, Boxed) end
local function unbox(v) if getmetatable(v) == Boxed then return v.x end return v end
Boxed.__add = function(a, b) return unbox(a) + unbox(b) end
Boxed.__sub = function(a, b) return pause(unbox(a) - unbox(b)) end
Boxed.__mul = function(a, b) return spread(1, 7) * unbox(a) * unbox(b) end
Boxed.__div = function(a, b) return spread(2, grow(round)) end
Boxed.__unm = function(a) return -a.x end
Boxed.__lt = function(a, b) return unbox(a) < unbox(b) end
Boxed.__le = function(a, b) return pause(unbox(a) <= unbox(b)) end
Boxed.__eq = function(a, b) return a.x == b.x end
Boxed.__len = function(a) return 3 end
Boxed.__call = function(a, b, ...) return a.x, b, ... end
Boxed.__concat = function(a, b) return text(a) .. text(b) end
local Proxy = {__index = function(_, k) return pause(#text(k)) end,
               __newindex = function(t, k, v) note(k, v) end}
local shared, list, record = 1, {1, 2, 3, 4.5}, {x = 1, y = 2.5}
counter = 0
"""

EPILOGUE = r"""
local function report(is_ok, ...)
  if is_ok then return note(...) end
  local message = ...
  -- Plain Lua does not know the line of a division by zero.
  if type(message) == "string" and message:find("attempt to [dp][ie][vr]") and message:find("by zero") or
     type(message) == "string" and message:find("%%0") then message = "zero" end
  note(message)
end
for r = 1, ROUNDS do
  round = r
  for index, f in ipairs(functions) do
    fuel = 150
    if (index + r) % 4 == 0 then
      local co = coroutine.wrap(function(...) report(pcall(f, ...)); return "done" end)
      while note(co(r % 7, r * 0.25, r)) ~= "done" do end
    else
      report(pcall(f, r % 11, pick(ROUNDS // 2, 2, 0.5)))
    end
  end
  if r % 10 == 0 then print(r, sum) end
end
"""

NUMBERS = ["0", "1", "2", "3", "-1", "7", "8", "63", "64", "255", "1000", "-129", "0.5", "2.0", "-0.0", "1e15", "-3.25",
           "math.maxinteger", "math.mininteger", "(1 << 53)", "2^53", "math.huge"]
COLLECTORS = ["'incremental'", "'incremental', 100, 400, 6", "'generational'", "'generational', 2"]
STRINGS = ['"a"', '"x"', '"y"', '""', '"12"', '"hello"', '"0x10"', '("long"):rep(12)']


class Generator:
    def __init__(self, seed: int, rounds: int):
        self.random = random.Random(seed)
        self.rounds = rounds
        self.count = 0
        self.functions = []
        self.scope = []  # of a name, its sort, and whether it may be assigned
        self.has_extras = False

    def choose(self, *options):
        option = self.random.choice(options)
        return option() if callable(option) else option

    def name(self, prefix):
        self.count += 1
        return f"{prefix}{self.count}"

    def variable(self, sort, otherwise):
        names = [name for name, its, _ in self.scope if its == sort]
        return self.random.choice(names[-6:] or [otherwise])

    def late(self, usual, rare):
        return f"pick({self.random.randrange(self.rounds)}, {usual}, {rare})"

    def integer(self, depth):
        if depth <= 0:
            return self.choose(lambda: self.variable("integer", "round"), lambda: self.variable("integer", "round"),
                               *NUMBERS[:9:2])
        i = lambda: self.integer(depth - 1)
        return self.choose(
            i, lambda: f"({i()} {self.choose('+', '-', '*', '&', '|', '~', '<<', '>>')} {i()})",
            lambda: f"({i()} {self.choose('%', '//')} {self.choose('3', '4', '-5', f'({i()} | 1)')})",
            lambda: f"(~{i()})", lambda: f"#{self.list()}", lambda: f"#{self.string(depth - 1)}",
            lambda: f"({self.string(depth - 1)}:byte({self.index(0)}) or 0)", lambda: self.late(i(), self.choose(*NUMBERS[:12])),
            lambda: f"select('#', {self.values(depth - 1)})")

    def index(self, depth):
        return self.choose(lambda: f"{self.integer(depth)} % 4 + 1", "1", "2",
                           lambda: self.late(f"{self.integer(depth)} % 3 + 1", self.choose("0", "2.0", "9", "-1")))

    def number(self, depth):
        if depth <= 0:
            return self.choose(lambda: self.variable("number", "shared"), lambda: self.variable("number", "counter"),
                               lambda: self.integer(0), lambda: f"({self.choose(*NUMBERS)})")
        n = lambda: self.number(depth - 1)
        return self.choose(
            n, lambda: self.integer(depth), lambda: f"({n()} {self.choose('+', '-', '*', '/')} {n()})",
            lambda: f"({n()} {self.choose('+', '-', '*')} {n()})", lambda: f"(- {n()})",
            lambda: f"({n()} {self.choose('%', '//', '^')} {self.choose('2', '2.5', '-3', n)})",
            lambda: f"math.{self.choose('abs', 'floor', 'ceil', 'sqrt', 'sin')}({n()})",
            lambda: f"math.{self.choose('min', 'max', 'fmod')}({n()}, {n()})",
            lambda: f"({self.list()}[{self.index(depth - 1)}] or 0)", lambda: f"({self.record()}.{self.field()} or 1)",
            lambda: f"({self.condition(depth - 1)} and {n()} or {n()})", lambda: f"(tonumber(({self.call(depth - 1)})) or 2)",
            lambda: f"({self.late(n(), self.choose(lambda: f'box({n()})', n, n, lambda: self.any(0)))} + {n()})",
            lambda: f"(box({n()}) {self.choose('+', '-', '*', '/')} {n()})", lambda: f"pause({n()})",
            lambda: f"(math.tointeger({n()}) or -box(2))")

    def string(self, depth):
        if depth <= 0:
            return self.choose(lambda: self.variable("string", '("abc")'), lambda: f"({self.choose(*STRINGS)})")
        s = lambda: self.string(depth - 1)
        position = self.variable("integer", "round")
        return self.choose(
            s, lambda: f"({s()} .. {self.choose(s, lambda: self.integer(depth - 1) + ' ')}):sub(-50)",
            lambda: f"{s()}:sub({self.index(0)}, {self.choose('-1', '3', '-2', '99')})", lambda: f"{s()}:sub({position}, {position})",
            lambda: f"type({self.any(depth - 1)})", lambda: f"string.char({self.integer(depth - 1)} & 127)",
            lambda: f"string.format('%d%%%s', {self.integer(0)}, {s()}):sub(1, 60)", lambda: f"tostring({self.integer(depth - 1)})",
            lambda: f"table.concat({{{s()}, {self.integer(0)}, {s()}}}, ','):sub(1, 60)",
            lambda: f"({s()}:match({self.pattern()}) or '') .. ''".join("()"))

    def pattern(self):
        return self.choose("'%d+'", "'^%a'", "'l+o'", "'[a-h]*'", "'(.)$'", "'%S'", "'^[^l]*'")

    def field(self):
        return self.choose("x", "x", "y", "z", "kind")

    def list(self):
        return self.variable("list", "list")

    def record(self):
        return self.variable("record", "record")

    def new_list(self):
        return "{" + ", ".join(self.number(1) for _ in range(self.random.randrange(6))) + "}"

    def new_record(self):
        plain = lambda: "{" + ", ".join(f"{key} = {self.number(1)}" for key in self.random.sample("xyzw", self.random.randrange(5))) + "}"
        instance = lambda: f"setmetatable({{x = {self.number(1)}}}, {self.choose('Base', 'Derived', 'Proxy')})"
        return self.choose(plain, instance, lambda: self.late(self.choose(plain, instance), instance()))

    def any(self, depth):
        return self.choose(lambda: self.number(depth), lambda: self.string(depth), lambda: self.variable("any", "nil"),
                           "nil", "false", "true", self.list, self.record, lambda: self.condition(depth - 1),
                           lambda: self.late(self.number(0), self.string(0)))

    def condition(self, depth):
        if depth <= 0:
            return self.choose(lambda: f"({self.number(0)} {self.choose('<', '<=', '>', '>=', '==', '~=')} {self.number(0)})",
                               lambda: f"(round > {self.random.randrange(self.rounds)})", lambda: self.variable("any", "round"))
        c = lambda: self.condition(depth - 1)
        return self.choose(
            c, lambda: f"(not {c()})", lambda: f"({c()} {self.choose('and', 'or')} {c()})",
            lambda: f"({self.number(depth)} {self.choose('<', '<=', '==')} {self.number(depth - 1)})",
            lambda: f"({self.any(depth - 1)} {self.choose('==', '~=')} {self.any(depth - 1)})",
            lambda: f"({self.string(depth - 1)} {self.choose('<', '<=', '==')} {self.string(0)})",
            lambda: f"(box({self.number(0)}) {self.choose('<', '<=', '==')} box({self.number(0)}))",
            lambda: f"rawequal({self.any(0)}, {self.any(0)})", lambda: f"rawget({self.record()}, {self.string(0)})",
            lambda: f"{self.string(depth - 1)}:find({self.pattern()}, {self.index(0)})")

    def values(self, depth):
        last = self.choose(lambda: self.number(depth), lambda: self.call(depth - 1), "..." if self.has_extras else "1")
        return ", ".join([*(self.number(depth) for _ in range(self.random.randrange(3))), last])

    def call(self, depth):
        if depth < 0:
            return f"spread({self.integer(0)} % 3, 5)"
        callee = lambda: self.random.choice(self.functions or ["note"])
        return self.choose(
            lambda: f"{callee()}({self.integer(0)}, {self.values(depth)})",
            lambda: f"{self.variable('function', callee())}({self.integer(0)}, {self.number(depth)})",
            lambda: f"{self.late(callee(), self.choose(callee, 'math.max', 'box(4)'))}({self.integer(0)}, {self.number(0)})",
            lambda: f"select({self.index(0)}, 4, {self.values(depth - 1)})", lambda: f"table.unpack({self.list()})",
            lambda: f"setmetatable({{x = 1, y = 2}}, {self.late('Base', 'Derived')}):{self.choose('get()', 'add(3)')}",
            lambda: f"box({self.number(0)})({self.values(depth - 1)})", lambda: f"assert({self.number(0)}, 2)")

    def declare(self, sort, value, attribute=""):
        name = self.name(sort[0])
        self.scope.append((name, sort, not attribute))
        return f"local {name}{attribute} = {value}"

    def value_of(self, sort):
        return {"integer": lambda: self.integer(2), "number": lambda: self.number(2), "string": lambda: self.string(2),
                "any": lambda: self.any(1), "list": self.new_list, "record": self.new_record}[sort]()

    def assignment(self):
        options = [(name, sort) for name, sort, is_free in self.scope if is_free and sort != "function"]
        name, sort = self.random.choice(options[-8:] + [("shared", "number"), ("counter", "number")])
        if sort == "number" and self.random.random() < 0.1:
            return f"poke('{name}', {self.number(0)})"
        return f"{name} = {self.value_of(sort)}"

    def block(self, depth, *variables):
        size = len(self.scope)
        self.scope += [(name, sort, True) for name, sort in variables]
        lines = [self.statement(depth) for _ in range(self.random.randint(1, 4))]
        lines.append(f"note({', '.join(name for name, _, _ in self.scope[size:][-2:])})" if self.random.random() < 0.4 else "")
        del self.scope[size:]
        return ";\n".join(lines)

    def loop(self, depth):
        i, v, label = self.name("i"), self.name("v"), self.name("label")
        stop = "fuel = fuel - 1; if fuel < 0 then break end"
        body = lambda *variables: f"{stop}\ndo {self.block(depth, *variables)} end\n"
        return self.choose(
            lambda: f"for {i} = 1, {self.choose('3', '5', lambda: self.number(1))} do {body((i, 'integer'))} end",
            lambda: f"for {i} = {self.number(0)}, {self.number(0)}, {self.choose('-1', '2', '0.5', lambda: self.number(0))} do {body((i, 'number'))} end",
            lambda: f"for {i}, {v} in ipairs({self.choose(self.list, self.list, self.record)}) do {body((i, 'integer'), (v, 'number'))} end",
            lambda: f"for {i}, {v} in pairs({self.new_list()}) do {body((i, 'integer'), (v, 'number'))} end",
            lambda: f"do local n = 0; for k, v in pairs({self.record()}) do n = n + #text(k) * #text(v) end; note(n) end",
            lambda: f"for {i}, {v} in range(4), nil, nil, {self.choose('nil', 'nil', 'closer()')} do {body((i, 'integer'), (v, 'number'))} end",
            lambda: f"while {self.condition(1)} do {body()} end",
            lambda: f"repeat {body()} until {self.condition(1)}",
            lambda: f"for {i} = 1, 4 do if {self.condition(0)} then goto {label} end do {body((i, 'integer'))} end ::{label}:: end",
            lambda: f"do if {self.condition(0)} then goto {label}b end ::{label}a:: do {self.block(depth)} end ::{label}b:: "
                    f"do {self.block(0)} end fuel = fuel - 20; if fuel > 0 and {self.condition(0)} then goto {label}a end end")

    def function(self, name, depth):
        had_extras, self.has_extras = self.has_extras, self.random.random() < 0.3
        size, a, b = len(self.scope), self.name("a"), self.name("b")
        self.scope += [(a, "integer", True), (b, "number", True)]
        body = ";\n".join(self.statement(depth) for _ in range(self.random.randint(0, 5)))
        result = self.choose(lambda: self.number(2), lambda: self.call(0), lambda: self.values(1), "")
        text = (f"local function {name}({a}, {b}{', ...' if self.has_extras else ''})\n"
                f"fuel = fuel - 1; if fuel < 0 then return 0 end; {b} = {b} or 1\n{body}\nreturn {result}\nend")
        del self.scope[size:]
        self.has_extras = had_extras
        return text

    def closure(self, depth):
        name = self.name("f")
        text = self.function(name, depth)
        self.scope.append((name, "function", False))
        return text

    def table_with_holes(self):
        """Its length, and the order of its keys, depend on all that has happened to it."""
        maybe = lambda: self.choose("1", "nil", lambda: f"({self.condition(0)} and 2 or nil)", lambda: self.late("nil", "3"))
        key = lambda: self.choose(*"12345", lambda: f"round % {self.random.randint(2, 12)} + 1")
        fields = [f"{name} = {maybe()}" for name in "abc"[:self.random.randrange(4)]]
        items = [maybe() for _ in range(self.choose(0, 0, 3, 6))]
        steps = [f"t.{name} = {maybe()}" for name in "de"[:self.random.randrange(3)]]
        for _ in range(self.random.randint(2, 7)):
            steps.append(self.choose(*[lambda: f"t[{key()}] = {self.choose('1', '1', maybe)}"] * 4, lambda: f"note(#t, t[{key()}])",
                                     "t[#t + 1] = 1", "table.insert(t, 2)", "table.insert(t, 1, 3)", "note(table.remove(t))",
                                     "for i = round % 8, 1, -1 do t[i] = i end", "for _ in ipairs(t) do end"))
        return f"do local t = {{{', '.join(self.choose(fields + items, items + fields))}}}; {'; '.join(steps)}; shape(t) end"

    def statement(self, depth):
        sort = self.choose("integer", "number", "number", "string", "any", "list", "record")
        simple = [lambda: self.declare(sort, self.value_of(sort)), self.assignment] * 4 + [
            self.table_with_holes, self.table_with_holes,
            lambda: f"{self.list()}[{self.index(1)}] = {self.number(1)}",
            lambda: f"{self.record()}.{self.field()} = {self.choose(lambda: self.number(1), lambda: self.late(self.number(0), 'nil'))}",
            lambda: f"{self.record()}[{self.string(0)}] = {self.number(0)}", lambda: f"note({self.values(1)})",
            lambda: f"note({self.any(2)})", lambda: f"note(#{{{self.values(0)}}})",
            lambda: "do local t = {}; for i = 1, round % 9 do t[#t + 1] = i; table.insert(t, 1.5) end; "
                    f"table.insert(t, 1, 2); note(#t, table.remove(t), table.remove(t, 1), t[{self.index(0)}]) end",
            lambda: self.choose("where()", "peek(1)", "peek(2)", "grow(round * 2)", "collectgarbage('step')",
                                lambda: f"Base.kind = {self.number(0)}", lambda: self.declare("any", "closer()", " <close>"),
                                lambda: f"if {self.condition(0)} and round % 7 == 0 then error({self.choose('{}', '[[stop]]')}) end"),
            lambda: f"if {self.condition(1)} then return {self.choose(lambda: self.call(0), lambda: self.number(1))} end"]
        nested = [lambda: self.loop(depth - 1)] * 6 + [lambda: self.closure(depth - 1)] * 2 + [
            lambda: f"if {self.condition(2)} then {self.block(depth - 1)} else {self.block(depth - 1)} end"] * 3
        return self.choose(*simple, *(nested if depth > 0 else []))

    def program(self) -> str:
        parts = [f"local ROUNDS = {self.rounds}", PRELUDE, f"collectgarbage({self.choose(*COLLECTORS)})"]
        for _ in range(8):
            name = self.name("g")
            parts.append(self.function(name, self.random.randint(0, 3)))
            self.functions.append(name)
        return "\n".join([*parts, f"local functions = {{{', '.join(self.functions)}}}", EPILOGUE])


def generate(seed: int, rounds: int = 60) -> str:
    return Generator(seed, rounds).program()


if __name__ == "__main__":
    print(generate(*map(int, sys.argv[1:])))
