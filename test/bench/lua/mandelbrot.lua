-- Writes the Mandelbrot set as a portable bitmap of n by n pixels.
local n = io.read("n")
local step = 2 / n
io.write("P4\n", n, " ", n, "\n")
for y = 0, n - 1 do
  local ci, row = y * step - 1, {}
  for left = 0, n - 1, 8 do
    local bits = 0
    for x = left, left + 7 do
      bits = bits + bits
      if x < n then
        local cr = x * step - 1.5
        local zr, zi, zr2, zi2, inside = 0.0, 0.0, 0.0, 0.0, 1
        for _ = 1, 50 do
          zi = 2 * zr * zi + ci
          zr = zr2 - zi2 + cr
          zr2, zi2 = zr * zr, zi * zi
          if zr2 + zi2 > 4.0 then
            inside = 0
            break
          end
        end
        bits = bits + inside
      end
    end
    row[#row + 1] = bits
  end
  io.write(string.char(table.unpack(row)))
end
