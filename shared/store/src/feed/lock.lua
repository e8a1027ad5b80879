#!lua
-- Takes the build lock unless another builder holds it. A lock is "<deadline>:<token>".
local key = KEYS[1]
local mine, now, ttl = ARGV[1], tonumber(ARGV[2]), ARGV[3]

local held = redis.call('GET', key)
if held and held ~= mine and tonumber(held:match('^-?%d+')) > now then
  return 0
end
redis.call('SET', key, mine, 'PX', ttl)
return 1
