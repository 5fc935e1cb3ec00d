-- Tables: shortest paths with a heap, sets, queues and pairs.
local state = 1
local function random(limit)
  state = state * 16807 % 2147483647
  return state % limit + 1
end

local function push(heap, item)
  table.insert(heap, item)
  local at = #heap
  while at > 1 do
    local parent = math.floor(at / 2)
    if heap[parent].cost <= item.cost then break end
    heap[at], heap[parent] = heap[parent], item
    at = parent
  end
end

local function pop(heap)
  local first, last = heap[1], table.remove(heap)
  local at, size = 1, #heap
  if size == 0 then return first end
  while true do
    local child = 2 * at
    if child < size and heap[child + 1].cost < heap[child].cost then child = child + 1 end
    if child > size or last.cost <= heap[child].cost then break end
    heap[at], at = heap[child], child
  end
  heap[at] = last
  return first
end

local size, graph = 3000, {}
for i = 1, size do
  local edges = {}
  for _ = 1, 6 do edges["n" .. random(size)] = random(100) end
  graph["n" .. i] = edges
end

local total = 0
for start = 1, 100 do
  local costs, heap = {}, {{name = "n" .. start, cost = 0}}
  while #heap > 0 do
    local nearest = pop(heap)
    if not costs[nearest.name] then
      costs[nearest.name] = nearest.cost
      for name, length in pairs(graph[nearest.name]) do
        if not costs[name] then push(heap, {name = name, cost = nearest.cost + length}) end
      end
    end
  end
  for _, cost in pairs(costs) do total = total + cost end
end
print(total)
