-- Reads the front of the queue. Writes nothing.
-- KEYS: the sale's gate    ARGV: the most entries to read
-- Replies the gate's version, whether it is ready ('1'), then the entries.

local state = redis.call('HMGET', KEYS[1], 'version', 'ready', 'head', 'tail')
local head, tail = tonumber(state[3]) or 0, tonumber(state[4]) or 0
local reply = { state[1] or '0', state[2] or '0' }

local places = {}
for place = head, math.min(tail, head + tonumber(ARGV[1])) - 1 do
  places[#places + 1] = 'Q' .. place
end
if #places > 0 then
  for _, entry in ipairs(redis.call('HMGET', KEYS[1], unpack(places))) do
    if entry then
      reply[#reply + 1] = entry
    end
  end
end
return reply
