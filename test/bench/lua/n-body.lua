-- Moves the Sun and the four giant planets for n steps, and prints the energy before and after.
local sqrt = math.sqrt
local SOLAR_MASS, DAYS = 4 * math.pi * math.pi, 365.24

local function body(x, y, z, vx, vy, vz, mass)
  return {x = x, y = y, z = z, vx = vx * DAYS, vy = vy * DAYS, vz = vz * DAYS,
          mass = mass * SOLAR_MASS}
end

local system = {
  body(0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 1.0),
  body(4.84143144246472082945e+00, -1.16032004402742839362e+00, -1.03622044471123109494e-01,
       1.66007664274403694959e-03, 7.69901118419740425025e-03, -6.90460016972063023554e-05,
       9.54791938424326609124e-04),
  body(8.34336671824457987790e+00, 4.12479856412430479374e+00, -4.03523417114321381099e-01,
       -2.76742510726862411081e-03, 4.99852801234917238946e-03, 2.30417297573763929463e-05,
       2.85885980666130812119e-04),
  body(1.28943695621391310164e+01, -1.51111514016986312525e+01, -2.23307578892655734413e-01,
       2.96460137564761618037e-03, 2.37847173959480950187e-03, -2.96589568540237556131e-05,
       4.36624404335156298062e-05),
  body(1.53796971148509165498e+01, -2.59193146099879641146e+01, 1.79258772950371181757e-01,
       2.68067772490389322511e-03, 1.62824170038242295431e-03, -9.51592254519715870971e-05,
       5.15138902046611451304e-05),
}

local function advance(bodies, count, dt)
  for i = 1, count do
    local a = bodies[i]
    local x, y, z, mass = a.x, a.y, a.z, a.mass
    local vx, vy, vz = a.vx, a.vy, a.vz
    for j = i + 1, count do
      local b = bodies[j]
      local dx, dy, dz = x - b.x, y - b.y, z - b.z
      local distance = sqrt(dx * dx + dy * dy + dz * dz)
      local scale = dt / (distance * distance * distance)
      local pull = b.mass * scale
      vx, vy, vz = vx - dx * pull, vy - dy * pull, vz - dz * pull
      pull = mass * scale
      b.vx = b.vx + dx * pull
      b.vy = b.vy + dy * pull
      b.vz = b.vz + dz * pull
    end
    a.vx, a.vy, a.vz = vx, vy, vz
    a.x, a.y, a.z = x + dt * vx, y + dt * vy, z + dt * vz
  end
end

local function energy(bodies, count)
  local sum = 0
  for i = 1, count do
    local a = bodies[i]
    sum = sum + 0.5 * a.mass * (a.vx * a.vx + a.vy * a.vy + a.vz * a.vz)
    for j = i + 1, count do
      local b = bodies[j]
      local dx, dy, dz = a.x - b.x, a.y - b.y, a.z - b.z
      sum = sum - a.mass * b.mass / sqrt(dx * dx + dy * dy + dz * dz)
    end
  end
  return sum
end

local function offset_momentum(bodies, count)
  local sun = bodies[1]
  for i = 2, count do
    local b = bodies[i]
    sun.vx = sun.vx - b.vx * b.mass / SOLAR_MASS
    sun.vy = sun.vy - b.vy * b.mass / SOLAR_MASS
    sun.vz = sun.vz - b.vz * b.mass / SOLAR_MASS
  end
end

local n, count = io.read("n"), #system
offset_momentum(system, count)
io.write(string.format("%0.9f\n", energy(system, count)))
for _ = 1, n do advance(system, count, 0.01) end
io.write(string.format("%0.9f\n", energy(system, count)))
