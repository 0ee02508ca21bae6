-- Traces, side exits that get patched, flushes, coroutines, FFI callbacks and errors in traces.
local ffi = require("ffi")
assert(jit.status(), "the JIT is off")

for round = 1, 30 do
  local step = assert(load(("local x = ... return x %% %d == 0 and x / 2 or x + 3"):format(round)))
  local sum = 0
  for i = 1, 200000 do sum = sum + step(i) end
  print(round, sum)
  if round % 5 == 0 then jit.flush() end
end

local squares = coroutine.wrap(function()
  for i = 1, math.huge do coroutine.yield(i * i % 1009) end
end)
local count = 2000
local numbers = ffi.new("int[?]", count)
for i = 0, count - 1 do numbers[i] = squares() end
ffi.cdef("void qsort(void *, size_t, size_t, int (*)(const int *, const int *));")
ffi.C.qsort(numbers, count, ffi.sizeof("int"), function(a, b) return a[0] - b[0] end)
print(numbers[0], numbers[count / 2], numbers[count - 1])

local failures = 0
for i = 1, 100000 do
  if not pcall(function() assert(i % 100 ~= 0) end) then failures = failures + 1 end
end
print(failures)
