#!lua
-- Counts a playback report, unless this viewer or IP address has one in this period or the last.
local period = KEYS[1]
local previous_period = KEYS[2]
local viewer = ARGV[1]
local ip = ARGV[2]
local outcome = ARGV[3]
local max_reports = tonumber(ARGV[4])
local ttl = ARGV[5]

for _, key in ipairs({ period, previous_period }) do
  if redis.call('HEXISTS', key, viewer) + redis.call('HEXISTS', key, ip) > 0 then
    return
  end
end
if redis.call('HLEN', period) < 2 * max_reports then
  redis.call('HSET', period, viewer, 1, ip, 1)
  redis.call('HINCRBY', period, outcome, 1)
  redis.call('EXPIRE', period, ttl)
end
