-- Objects: classes with inheritance, methods of several classes at one call, and operators.
local function class(parent)
  local self = setmetatable({}, parent)
  self.__index = self
  return self
end

local Vector = class()
function Vector.new(x, y) return setmetatable({x = x, y = y}, Vector) end
function Vector.__add(a, b) return Vector.new(a.x + b.x, a.y + b.y) end
function Vector:scaled(factor) return Vector.new(self.x * factor, self.y * factor) end
function Vector:length() return math.sqrt(self.x * self.x + self.y * self.y) end

local Shape = class()
function Shape:new(size, x, y)
  local shape = setmetatable({}, self)
  shape.size = size
  shape.position = Vector.new(x, y)
  shape.speed = Vector.new(0.5, -0.25)
  return shape
end
function Shape:move(dt) self.position = self.position + self.speed:scaled(dt) end
function Shape:weight() return self:area() * self:density() end
function Shape:density() return 1.0 end

local Circle, Square = class(Shape), class(Shape)
local Ring = class(Circle)
function Circle:area() return math.pi * self.size * self.size end
function Square:area() return self.size * self.size end
function Ring:density() return 0.5 end

local shapes, classes = {}, {Circle, Square, Ring}
for i = 1, 300 do shapes[i] = classes[i % 3 + 1]:new(i / 100, i + 0.5, -i + 0.5) end

local moment = 0.0
for _ = 1, 4000 do
  for _, shape in ipairs(shapes) do
    shape:move(0.01)
    moment = moment + shape:weight() * shape.position:length()
  end
end
print(string.format("%.6e", moment))
