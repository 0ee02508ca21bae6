-- Interpreter dispatch and small allocations. The argument is the number of rounds.
local function build(depth)
  if depth == 0 then return {} end
  return {build(depth - 1), build(depth - 1)}
end
local function size(tree)
  if not tree[1] then return 1 end
  return 1 + size(tree[1]) + size(tree[2])
end
local total = 0
for _ = 1, tonumber(arg[1] or 60) do total = total + size(build(14)) end
print(total)
