#!lua
-- Notes a refill's progress, unless Redis has lost its data since the refill began.
local state = KEYS[1]
local since, field, value = unpack(ARGV)

if redis.call('HGET', state, 'since') ~= since then
  return 0
end
redis.call('HSET', state, field, value)
return 1
