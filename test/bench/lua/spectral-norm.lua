-- Finds the spectral norm of the corner, n by n, of an infinite matrix by the power method.
local function element(i, j)
  local diagonal = i + j - 1
  return 1.0 / (diagonal * (diagonal - 1) * 0.5 + i)
end

local function multiply(x, y, n)
  for i = 1, n do
    local sum = 0
    for j = 1, n do sum = sum + x[j] * element(i, j) end
    y[i] = sum
  end
end

local function multiply_transposed(x, y, n)
  for i = 1, n do
    local sum = 0
    for j = 1, n do sum = sum + x[j] * element(j, i) end
    y[i] = sum
  end
end

local function multiply_both(x, y, between, n)
  multiply(x, between, n)
  multiply_transposed(between, y, n)
end

local n = io.read("n")
local u, v, between = {}, {}, {}
for i = 1, n do u[i] = 1 end
for _ = 1, 10 do
  multiply_both(u, v, between, n)
  multiply_both(v, u, between, n)
end
local uv, vv = 0, 0
for i = 1, n do
  uv, vv = uv + u[i] * v[i], vv + v[i] * v[i]
end
io.write(string.format("%0.9f\n", math.sqrt(uv / vv)))
