#!lua
-- Takes a viewer's lease, and returns their place. A lease is "<deadline>:<token>".
-- If the call is sent twice, it finds its own lease and gives the same answer.
local lease, receipt, position, served, skipped = unpack(KEYS)
local mine, now, ttl = ARGV[1], tonumber(ARGV[2]), ARGV[3]

local kept_until, page = unpack(redis.call('HMGET', receipt, 'until', 'page'))
if kept_until and tonumber(kept_until) > now then
  return { 'SERVED', page, '', '' }
end

local held = redis.call('GET', lease)
if held and held ~= mine and tonumber(held:match('^-?%d+')) > now then
  return { 'BUSY', '', '', '' }
end
redis.call('SET', lease, mine, 'PX', ttl)

local function get(key)
  return redis.call('GET', key) or ''
end
return { 'RESERVED', get(position), get(served), get(skipped) }
