#!lua
-- Adds plays or a prediction to a video's hash, and drops the days that have left the window.
-- Returns the plays in the window before this call, and the prediction if it is recent.
local plays = KEYS[1]
local today = tonumber(ARGV[1])
local window = tonumber(ARGV[2])
local new_plays = tonumber(ARGV[3])
local prediction = ARGV[4]

local sum = 0
local fields = redis.call('HGETALL', plays)
for index = 1, #fields, 2 do
  local day = tonumber(fields[index])
  if day and day > today - window then
    sum = sum + tonumber(fields[index + 1])
  elseif day then
    redis.call('HDEL', plays, fields[index])
  end
end
if new_plays > 0 then
  redis.call('HINCRBY', plays, today, new_plays)
end
if prediction then
  redis.call('HSET', plays, 'predicted', prediction, 'predictedOn', today)
end
if new_plays > 0 or prediction then
  redis.call('EXPIRE', plays, (window + 1) * 86400)
end
local predicted = redis.call('HMGET', plays, 'predicted', 'predictedOn')
local is_recent = predicted[2] and tonumber(predicted[2]) >= today - 1
return { sum, is_recent and tonumber(predicted[1]) or 0 }
