-- Errors: protected calls, of which one in eight fails, with a message or with an object.
local function validate(record)
  if record.amount % 16 == 0 then error("the amount is wrong") end
  if record.amount % 16 == 8 then error({code = record.amount}) end
  return record.amount * 2
end

local function process(record)
  assert(type(record.amount) == "number", "no amount")
  return validate(record) + 1
end

local record, total, failures = {amount = 0}, 0, 0
for i = 1, 3000000 do
  record.amount = i
  local is_ok, result = pcall(process, record)
  if is_ok then
    total = (total + result) % 1000003
  else
    failures = failures + (type(result) == "table" and 1 or 2)
  end
end
print(total, failures)
