-- A real library: lists, classes, sets, strings and a lexer from Debian's lua-penlight.
local List, Set, class = require "pl.List", require "pl.Set", require "pl.class"
local lexer, pretty = require "pl.lexer", require "pl.pretty"
local stringx, tablex = require "pl.stringx", require "pl.tablex"

local Account = class()
function Account:_init(name) self.name, self.balance = name, 0 end
function Account:deposit(amount) self.balance = self.balance + amount end
local Savings = class(Account)
function Savings:_init(name) self:super(name) end

local total = 0
for round = 1, 600 do
  local numbers = List.range(1, 200):map(function(x) return x * round % 97 end)
  local even = numbers:filter(function(x) return x % 2 == 0 end)
  total = total + even:reduce("+") + Set.len(Set(numbers) - Set(even)) + numbers:slice(20, 120):reverse()[1]

  local accounts = List()
  for i = 1, 50 do
    accounts:append(Savings("owner " .. i))
    accounts[i]:deposit(i)
  end
  local copy = tablex.deepcopy(accounts)
  total = total + (tablex.deepcompare(copy, accounts, true) and 1 or 0)

  local words = stringx.split(numbers:join(" , "), ",")
  total = total + #words:map(stringx.strip):concat("")
  for _ in lexer.lua(pretty.write(tablex.sub(even, 1, 10), "")) do total = total + 1 end
end
print(total)
