#!lua
-- Counts a request's events against a minute's limit. The same request always gets the same answer.
local minute, request = KEYS[1], ARGV[1]
local events, limit, life = tonumber(ARGV[2]), tonumber(ARGV[3]), ARGV[4]

local known = redis.call('HGET', minute, request)
if known then
  return { tonumber(known), 0 }
end
local before = redis.call('HINCRBY', minute, 'spent', events) - events
local admitted = math.max(0, math.min(events, limit - before))
if admitted > 0 then
  redis.call('HSET', minute, request, admitted)
end
redis.call('PEXPIRE', minute, life)
return { admitted, (before <= limit and before + events > limit) and 1 or 0 }
