-- The files of this folder are joined into one script, in the order that script.ts gives.
-- Its header defines the constants, whose names are in upper case.

local call = redis.call
local format_key = KEYS[1]
local prefix, operation, input = ARGV[1], ARGV[2], cjson.decode(ARGV[3])
local time = call('TIME')
local now = time[1] * 1000 + math.floor(time[2] / 1000)
local NEVER = math.huge

local inboxes_key, upgrade_key = prefix .. ':inboxes', prefix .. ':upgrade'
local operations = {}

-- The result as JSON comes first. Payloads follow it as they are, so that none is encoded twice.
local reply = { '' }

-- Redis does not roll a script back, but it refuses one only at its first write: on a replica,
-- after a disk error, or when it is out of memory and that write needs some.
local has_written = false

-- Makes the first write one that needs no memory, so that all the others pass on a full server.
local function begin_writing()
	if not has_written then call('DEL', prefix .. ':nothing') end
	has_written = true
end

local function write(...)
	begin_writing()
	return call(...)
end

-- The first write of an operation that stores something new, which a full server must refuse.
local function write_if_room(...)
	has_written = true
	return call(...)
end

local function map(list, transform)
	local results = {}
	for index, item in ipairs(list) do results[index] = transform(item) end
	return results
end

local function contains(list, wanted)
	for _, item in ipairs(list) do
		if item == wanted then return true end
	end
	return false
end

-- Padded, so that the order of the texts is that of the numbers.
local function sortable(number)
	return string.format('%014d', number)
end

local function first_score(key)
	return tonumber(call('ZRANGE', key, 0, 0, 'WITHSCORES')[2]) or NEVER
end

local function due_in(at)
	return at == NEVER and -1 or math.max(0, at - now)
end
