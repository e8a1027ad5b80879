#!lua
-- Puts an item on the first `joined` boards and removes it from the rest. If its counts have
-- changed since they were measured, this does nothing, because whoever changed them will place it.
local counts, entries = KEYS[1], KEYS[2]
local subject, revision, joined, life, entry, standing = unpack(ARGV)

if (redis.call('HGET', counts, 'revision') or '') ~= revision then
  return
end
for place = 3, #KEYS do
  if place - 2 <= tonumber(joined) then
    redis.call('ZADD', KEYS[place], standing, subject)
    redis.call('PEXPIRE', KEYS[place], life)
  else
    redis.call('ZREM', KEYS[place], subject)
  end
end
if entry then
  redis.call('HSET', entries, subject, entry)
  redis.call('PEXPIRE', entries, life)
else
  redis.call('HDEL', entries, subject)
end
