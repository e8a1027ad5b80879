#!lua
-- Makes a staged queue the current one, if its builder still holds the lock.
local lock, building, queue, current, requested = unpack(KEYS)
local mine, now, manifest, chunks, ttl = unpack(ARGV)

if redis.call('GET', current) == manifest then
  return 1 -- This call was sent twice, and the first one succeeded.
end
if redis.call('GET', lock) ~= mine or tonumber(mine:match('^-?%d+')) <= tonumber(now) then
  return 0
end
if redis.call('HLEN', building) ~= tonumber(chunks) then
  return redis.error_reply('ERR part of the new queue was lost')
end

if tonumber(chunks) == 0 then
  redis.call('DEL', current)
else
  redis.call('RENAME', building, queue)
  redis.call('PEXPIRE', queue, ttl)
  redis.call('SET', current, manifest, 'PX', ttl)
end
redis.call('DEL', requested)
return 1
