#!lua
-- Adds one viewer's changes to an item's metrics, unless the viewer's record has changed since it
-- was read.
local attention, counts, viewers = KEYS[1], KEYS[2], KEYS[3]
local before, after, viewer, life, hours = unpack(ARGV)

if (redis.call('GET', attention) or '') ~= before then
  return 0
end
redis.call('SET', attention, after, 'PX', life)

for place, one in ipairs(cjson.decode(hours)) do
  local hour, change = unpack(one)
  for metric, amount in pairs(change) do
    if amount ~= 0 then
      redis.call('HINCRBY', counts, hour .. ':' .. metric, amount)
      redis.call('HINCRBY', counts, metric, amount)
    end
  end
  if change.viewers > 0 then
    for _, estimate in ipairs({ viewers, KEYS[3 + place] }) do
      redis.call('PFADD', estimate, viewer)
      redis.call('PEXPIRE', estimate, life)
    end
  end
end
redis.call('HINCRBY', counts, 'revision', 1)
redis.call('PEXPIRE', counts, life)
return 1
