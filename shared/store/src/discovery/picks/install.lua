#!lua
-- Returns the stored value. If there is none, or it has expired, the given value is stored and
-- returned.
local key, now, life, given = KEYS[1], tonumber(ARGV[1]), tonumber(ARGV[2]), ARGV[3]

local till, value = unpack(redis.call('HMGET', key, 'till', 'value'))
if till and tonumber(till) > now then
  return value
end
if given then
  redis.call('HSET', key, 'till', string.format('%d', now + life), 'value', given)
  redis.call('PEXPIRE', key, life)
end
return given or false
