-- Flips the prefixes of every permutation of 1..n, and prints a checksum and the most flips.
local function fannkuch(n)
  local permutation, copy, counts = {}, {}, {}
  for i = 1, n do
    permutation[i], copy[i], counts[i] = i, i, i
  end
  local sign, checksum, most = 1, 0, 0
  while true do
    local first = permutation[1]
    if first ~= 1 then
      for i = 2, n do copy[i] = permutation[i] end
      local flips = 1
      while true do
        local following = copy[first]
        if following == 1 then break end
        copy[first] = first
        local i, j = 2, first - 1
        while i < j do
          copy[i], copy[j] = copy[j], copy[i]
          i, j = i + 1, j - 1
        end
        first, flips = following, flips + 1
      end
      checksum = checksum + sign * flips
      if flips > most then most = flips end
    end
    if sign == 1 then
      permutation[1], permutation[2] = permutation[2], permutation[1]
      sign = -1
    else
      permutation[2], permutation[3] = permutation[3], permutation[2]
      sign = 1
      for i = 3, n do
        local count = counts[i]
        if count ~= 1 then
          counts[i] = count - 1
          break
        end
        if i == n then return checksum, most end
        counts[i] = i
        local moved = permutation[1]
        for j = 1, i do permutation[j] = permutation[j + 1] end
        permutation[i + 1] = moved
      end
    end
  end
end

local n = io.read("n")
local checksum, most = fannkuch(n)
io.write(checksum, "\nPfannkuchen(", n, ") = ", most, "\n")
