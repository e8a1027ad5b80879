#!lua
-- Returns an item's revision, totals, number of viewers and current entry.
local counts, viewers, entries = unpack(KEYS)

local names = { 'views', 'stays', 'stayMs', 'likes', 'collects', 'shares' }
local values, totals = redis.call('HMGET', counts, unpack(names)), {}
for place, name in ipairs(names) do
  totals[place] = '"' .. name .. '":' .. (values[place] or 0)
end
return {
  redis.call('HGET', counts, 'revision') or '',
  '{' .. table.concat(totals, ',') .. '}',
  redis.call('PFCOUNT', viewers),
  redis.call('HGET', entries, ARGV[1]) or '',
}
