-- :counts          "hour name count", by hour
-- :requests:KIND   "number entry", by time. The number keeps equal entries apart, and in order
-- :marks           hash: name -> value

local HOUR_MS = 3600000
local history_from = now - HISTORY.keepMs

local function requests_key(kind)
	return inbox .. ':requests:' .. kind
end

local function parse_count(entry)
	local hour, name, count = string.match(entry, '(%S+) (%S+) (%S+)')
	return { hour = tonumber(hour), name = name, count = tonumber(count) }
end

local function add_count(added)
	local total = added.count
	for _, entry in ipairs(call('ZRANGEBYSCORE', inbox .. ':counts', added.hour, added.hour)) do
		local found = parse_count(entry)
		if found.name == added.name then
			total = total + found.count
			write('ZREM', inbox .. ':counts', entry)
		end
	end
	write('ZADD', inbox .. ':counts', added.hour, added.hour .. ' ' .. added.name .. ' ' .. total)
end

local function add_requests(requests)
	if #requests == 0 then return end
	local before = write('HINCRBY', inbox, 'lastRequest', #requests) - #requests
	for index, request in ipairs(requests) do
		write('ZADD', requests_key(request.kind), request.at, sortable(before + index) .. ' ' .. request.entry)
	end
	for _, kind in ipairs(REQUEST_KINDS) do
		write('ZREMRANGEBYRANK', requests_key(kind), 0, -MOST_ENTRIES[kind] - 1)
	end
end

local function raise_mark(mark)
	local value = tonumber(call('HGET', inbox .. ':marks', mark.name))
	if not value or value < mark.value then write('HSET', inbox .. ':marks', mark.name, mark.value) end
end

local function read_marks()
	local fields, marks = call('HGETALL', inbox .. ':marks'), {}
	for index = 1, #fields, 2 do
		marks[#marks + 1] = { name = fields[index], value = tonumber(fields[index + 1]) }
	end
	return marks
end

local function trim_history()
	write('ZREMRANGEBYSCORE', inbox .. ':counts', '-inf', math.floor(history_from / HOUR_MS) - 1)
	for _, kind in ipairs(REQUEST_KINDS) do
		write('ZREMRANGEBYSCORE', requests_key(kind), '-inf', history_from - 1)
	end
end

local function delete_history()
	write('DEL', inbox .. ':counts', inbox .. ':marks', unpack(map(REQUEST_KINDS, requests_key)))
end

-- Of every inbox, since a share shrinks when inboxes are added.
local function share_out_refused()
	local ids = call('SMEMBERS', inboxes_key)
	local share = math.max(math.floor(input.refusedInAll / math.max(#ids, 1)), HISTORY.fewestRefused)
	if share >= MOST_ENTRIES.refused then return end
	for _, id in ipairs(ids) do
		inbox = inbox_key(id)
		write('ZREMRANGEBYRANK', requests_key('refused'), 0, -share - 1)
	end
end

-- History is bounded, and says why events were refused, so it is written on a full server too.
function operations.record()
	local has_refused = false
	for _, addition in ipairs(input.inboxes) do
		local owner = open_inbox(addition.inbox).owner
		if owner and (addition.owner == '' or addition.owner == owner) then
			for _, count in ipairs(addition.counts) do add_count(count) end
			for _, mark in ipairs(addition.marks) do raise_mark(mark) end
			add_requests(addition.requests)
			for _, request in ipairs(addition.requests) do has_refused = has_refused or request.kind == 'refused' end
		end
	end
	if has_refused then share_out_refused() end
	return true
end

function operations.counts()
	local from_hour = math.max(input.fromHour, math.floor(history_from / HOUR_MS))
	return map(input.inboxes, function(id)
		return map(call('ZRANGEBYSCORE', inbox_key(id) .. ':counts', from_hour, '+inf'), parse_count)
	end)
end

function operations.requests()
	inbox = inbox_key(input.inbox)
	local entries =
		call('ZREVRANGEBYSCORE', requests_key(input.kind), '+inf', history_from, 'LIMIT', 0, input.limit)
	return map(entries, function(entry) return string.match(entry, ' (.*)') end)
end
