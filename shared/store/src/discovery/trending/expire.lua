#!lua
-- Subtracts the hours before `first` from the totals. The remaining keys hold the viewers of each
-- hour in the window.
local counts, viewers = KEYS[1], KEYS[2]
local first, life = tonumber(ARGV[1]), ARGV[2]

local fields, has_moved = redis.call('HGETALL', counts), false
for place = 1, #fields, 2 do
  local hour, metric = fields[place]:match('^(%d+):(.+)$')
  if hour and tonumber(hour) < first then
    redis.call('HINCRBY', counts, metric, 0 - fields[place + 1])
    redis.call('HDEL', counts, fields[place])
    has_moved = true
  end
end
if has_moved then
  redis.call('HINCRBY', counts, 'revision', 1)
  redis.call('DEL', viewers)
  redis.call('PFMERGE', unpack(KEYS, 2))
  redis.call('PEXPIRE', viewers, life)
end
