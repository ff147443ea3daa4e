-- Allocates and walks many perfect binary trees, of depths up to n, while one stays alive.
local function grow(depth)
  if depth == 0 then return {} end
  return {grow(depth - 1), grow(depth - 1)}
end

local function count(tree)
  if tree[1] then return 1 + count(tree[1]) + count(tree[2]) end
  return 1
end

local least = 4
local most = math.max(least + 2, io.read("n"))
io.write(string.format("stretch tree of depth %d\t check: %d\n", most + 1, count(grow(most + 1))))
local lasting = grow(most)
for depth = least, most, 2 do
  local trees, check = 1 << (most - depth + least), 0
  for _ = 1, trees do check = check + count(grow(depth)) end
  io.write(string.format("%d\t trees of depth %d\t check: %d\n", trees, depth, check))
end
io.write(string.format("long lived tree of depth %d\t check: %d\n", most, count(lasting)))
