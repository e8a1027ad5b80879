#!lua
-- Returns how many viewers have been served each of these videos on trial.
local counts = {}
for number, key in ipairs(KEYS) do
  counts[number] = redis.call('SCARD', key)
end
return counts
