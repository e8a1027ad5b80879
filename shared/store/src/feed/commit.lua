#!lua
-- Moves a viewer's position and remembers the page, if their lease still holds.
local lease, receipt, position, log, dismissed = unpack(KEYS)
local mine, now, page, receipt_until, receipt_ttl, new_position, position_ttl,
  clears_log, served, log_ttl, log_bytes, dismissed_ttl, new_dismissed = unpack(ARGV)

if redis.call('HGET', receipt, 'lease') == mine then
  return 1 -- This call was sent twice, and the first one succeeded.
end
if redis.call('GET', lease) ~= mine or tonumber(mine:match('^-?%d+')) <= tonumber(now) then
  return 0
end

redis.call('SET', position, new_position, 'PX', position_ttl)
redis.call('HSET', receipt, 'lease', mine, 'until', receipt_until, 'page', page)
redis.call('PEXPIRE', receipt, receipt_ttl)
redis.call('DEL', lease)

if clears_log == '1' then
  redis.call('DEL', log)
end
if served ~= '' then
  -- The log may exceed its limit by a tenth, so that it is rarely trimmed.
  if redis.call('APPEND', log, served) > tonumber(log_bytes) * 1.1 then
    redis.call('SET', log, redis.call('GETRANGE', log, '-' .. log_bytes, -1))
  end
  redis.call('PEXPIRE', log, log_ttl)
end
if new_dismissed then
  redis.call('SET', dismissed, new_dismissed, 'PX', dismissed_ttl)
end
return 1
