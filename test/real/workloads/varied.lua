-- Uses each part of the language and its libraries, and prints what does not depend on the build.
local function show(...) print(table.concat({...}, " ")) end

local function sieve(limit)
  local struck, count = {}, 0
  for n = 2, limit do
    if not struck[n] then
      count = count + 1
      for multiple = n * n, limit, n do struck[multiple] = true end
    end
  end
  return count
end
show("numbers", sieve(200000), math.maxinteger + 1, -7 // 2, -7 % 3, 2 ^ 0.5, 1 << 62 ~ 0xff)

math.randomseed(42)
local list = {}
for i = 1, 20000 do list[i] = math.random(1000000) end
table.sort(list, function(a, b) return a > b end)
table.move(list, 1, 100, 50)
show("tables", list[1], list[120], table.remove(list, 7), #list, select("#", table.unpack(list, 1, 200)))

local text = ("The quick brown fox, 12.5 é (a(b)c) "):rep(500)
show("strings", select(2, text:gsub("%f[%w]%w+", string.upper)), text:match("%b()"), utf8.len(text),
     ("%5.2f %q %x"):format(math.pi, "a\n\0b", 255), string.unpack("<i3zd", string.pack("<i3zd", -5, "z", 0.1)))

local vector = {}
vector.__index = function(_, key) return key:upper() end
vector.__add = function(a, b) return setmetatable({a[1] + b[1]}, vector) end
vector.__lt = function(a, b) return a[1] < b[1] end
vector.__call = function(self, n) return self[1] * n end
local one = setmetatable({1}, vector)
show("metatables", (one + one)(21), tostring(one < one + one), one.missing)

local closed = 0
local function guarded(depth)
  local _ <close> = setmetatable({}, {__close = function() closed = closed + 1 end})
  if depth == 0 then error({code = 7}) end
  guarded(depth - 1)
end
local function endless() return 1 + endless() end
local function through_c() return ("x"):gsub(".", through_c) end
show("errors", select(2, pcall(guarded, 50)).code, closed, select(2, pcall(endless)):match("stack overflow"),
     select(2, pcall(through_c)):match("stack overflow"), select(2, load("x = = 1", "=text")))

local function permutations(items, count)
  if count <= 1 then coroutine.yield(items) return end
  for i = 1, count do
    items[count], items[i] = items[i], items[count]
    assert(pcall(permutations, items, count - 1))
    items[count], items[i] = items[i], items[count]
  end
end
local sum = 0
for items in coroutine.wrap(function() permutations({1, 2, 3, 4, 5, 6, 7}, 7) end) do
  sum = (sum * 31 + items[1]) % 1000003
end
show("coroutines", sum)

for _, mode in ipairs({"incremental", "generational"}) do
  collectgarbage(mode)
  local finalised, weak = 0, setmetatable({}, {__mode = "v"})
  for i = 1, 30000 do weak[i] = setmetatable({}, {__gc = function() finalised = finalised + 1 end}) end
  collectgarbage()
  collectgarbage()
  show("garbage", mode, finalised, tostring(next(weak)))
end

local lines = 0
debug.sethook(function() lines = lines + 1 end, "l")
sieve(100)
debug.sethook()
show("chunks", lines, load(string.dump(sieve, true))(1000))

local file = io.tmpfile()
for i = 1, 1000 do file:write(i, " ", i / 4, "\n") end
file:seek("set", 100)
show("files", file:read("l", "n", "n", 5))
show("system", io.popen("echo child"):read("l"), os.date("!%Y-%m-%d", 86400 * 365))
