#!lua
-- A video's plays for each day of the window, and a prediction with the day that it was made on.
local plays = KEYS[1]
local today, window, more, prediction = tonumber(ARGV[1]), tonumber(ARGV[2]), tonumber(ARGV[3]), ARGV[4]

local sum, fields = 0, redis.call('HGETALL', plays)
for place = 1, #fields, 2 do
  local day = tonumber(fields[place])
  if day and day > today - window then
    sum = sum + tonumber(fields[place + 1])
  elseif day then
    redis.call('HDEL', plays, fields[place])
  end
end
if more > 0 then
  redis.call('HINCRBY', plays, today, more)
end
if prediction then
  redis.call('HSET', plays, 'predicted', prediction, 'predictedOn', today)
end
if more > 0 or prediction then
  redis.call('EXPIRE', plays, (window + 1) * 86400)
end
local predicted = redis.call('HMGET', plays, 'predicted', 'predictedOn')
local is_recent = predicted[2] and tonumber(predicted[2]) >= today - 1
return { sum, is_recent and tonumber(predicted[1]) or 0 }
