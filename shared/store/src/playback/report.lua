#!lua
-- Counts a report, once for a viewer and once for an address.
local period, before = KEYS[1], KEYS[2]
local viewer, address, outcome, most, life = ARGV[1], ARGV[2], ARGV[3], tonumber(ARGV[4]), ARGV[5]

for _, key in ipairs({ period, before }) do
  if redis.call('HEXISTS', key, viewer) + redis.call('HEXISTS', key, address) > 0 then
    return
  end
end
if redis.call('HLEN', period) < 2 * most then
  redis.call('HSET', period, viewer, 1, address, 1)
  redis.call('HINCRBY', period, outcome, 1)
  redis.call('EXPIRE', period, life)
end
