-- Hot loops in which something else starts to happen at trip `at`: never, if that is beyond `trips`.
local trips, at = io.read("n", "n")
local cases = {}

local function case(name, body)
  cases[#cases + 1] = function() print(name, xpcall(body, debug.traceback)) end
end

local function polynomial(x) return x * x + 3 * x - 1 end

case("types", function()
  local sum, values = 0, {2.5, "7", math.maxinteger}
  for i = 1, trips do
    local x = i
    if i >= at then x = values[i % 3 + 1] end
    sum = sum + polynomial(x) // 3 % 1000
  end
  return sum
end)

case("error", function()
  local point, sum = {x = 1, y = 2}, 0
  for i = 1, trips do
    sum = sum + point.x * point.y + i
    if i == at then point.y = nil end
  end
  return sum
end)

case("pcall", function()
  local log, sum = {}, 0
  local function risky(i) return 1000 % (i % at) end
  for i = 1, trips do
    local ok, result = pcall(risky, i)
    if ok then sum = sum + result else log[#log + 1] = result end
  end
  return sum, table.concat(log, "; ")
end)

case("metamethods", function()
  local store, calls, sum = {1, 2, 3, scale = 2}, 0, 0
  local function note(result) calls = calls + 1; return result end
  for i = 1, trips do
    sum = sum + store[i % 3 + 1] * store.scale
    store[2] = i
    if i == at then
      store = setmetatable({}, {__index = function(_, key) return note(#tostring(key)) end,
                                __newindex = function() note() end})
    end
  end
  return sum, calls
end)

case("rehash", function()
  local record, sum = {a = 1, b = 2, c = 3}, 0
  for i = 1, trips do
    record.a = record.b + record.c + i
    sum = sum + record.a
    if i >= at then record["key" .. i] = i end
  end
  for _, value in pairs(record) do sum = sum + value end
  return sum
end)

case("coroutines", function()
  local lazy = setmetatable({}, {__add = function(_, n) return coroutine.yield(-n) end})
  local produce = coroutine.wrap(function()
    local total = 0
    for i = 1, math.huge do
      local operand = i >= at and lazy or 1
      total = total + (operand + i)
      if i % 3 == 0 then coroutine.yield(total) end
    end
  end)
  local sum = 0
  for i = 1, trips // 3 do sum = sum + produce(i) end
  return sum
end)

case("stack", function()
  local function depth(n) if n == 0 then return 0 end return 1 + depth(n - 1) end
  local sum = 0
  for i = 1, trips do
    local before = i * 2
    sum = sum + depth(i == at and 50000 or 3) + before
    if i == at + 5 then collectgarbage() end
  end
  return sum, at < trips and select(2, pcall(depth, -1)):match("stack overflow")
end)

case("collector", function()
  local finalized, kept, sum = 0, {}, 0
  local watched = {__gc = function() finalized = finalized + 1 end}
  for i = 1, 10 * trips do
    local node = {i, {i}}
    kept[i % 50 + 1] = node
    sum = sum + (kept[i // 2 % 50 + 1] or node)[2][1]
    if i >= at and at < trips then setmetatable(node, watched) end
    if i == at then collectgarbage("incremental", 100, 400) end
    if i == 4 * at then collectgarbage("generational") end
  end
  kept = nil
  collectgarbage("incremental")
  collectgarbage()
  return sum, finalized
end)

for _, mask in ipairs{"l", "cr", ""} do
  case("hook " .. mask, function()
    local events, sum = 0, 0
    local function hook(event, line)
      events = (events * 31 + #event + (line or debug.getinfo(2, "l").currentline)) % 1000003
    end
    for i = 1, trips do
      sum = sum + polynomial(i)
      if i == at then debug.sethook(hook, mask, mask == "" and 7 or 0) end
      if i == at + 40 then debug.sethook() end
    end
    debug.sethook()
    return sum, events
  end)
end

case("locals", function()
  local function meddle(i) if i == at then debug.setlocal(2, 2, 0.5) end end
  local sum, step = 0, 1
  for i = 1, trips do
    sum = sum + step
    meddle(i)
    sum = sum + step
  end
  return sum
end)

case("closing", function()
  local closed, sum = 0, 0
  local resource = setmetatable({}, {__close = function() closed = closed + 1 end})
  local function count(...) return select("#", ...) end
  for i = 1, trips do
    local _ <close> = i >= at and resource or nil
    local function shifted() return count(i, table.unpack({1, 2, 3}, 1, i // at % 4)) end
    sum = sum + shifted()
  end
  return sum, closed
end)

-- The code of a function is freed, and other code comes to have its address.
case("load", function()
  local sum, text = 0, "local s = 0 for i = 1, 20 do s = s %s i end return s"
  local chunk = load(text:format("+"))
  for i = 1, trips do
    sum = sum + chunk()
    if i >= at and i < at + 30 then
      chunk = nil
      collectgarbage()
      chunk = load(text:format(({"+", "-", "~"})[i % 3 + 1]))
    end
  end
  return sum
end)

-- The interpreter's handler of SIGINT sets a hook, which a loop with no calls must notice.
case("signal", function()
  local limit, sum = trips, 0
  if at < trips then limit = math.maxinteger end
  local ok, message = pcall(function()
    if at < trips then io.popen("sleep 0.1; kill -INT $PPID") end
    for i = 1, limit do sum = sum ~ i end
  end)
  return ok, message and message:match("interrupted!")
end)

for _, run in ipairs(cases) do run() end
