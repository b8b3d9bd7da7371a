-- Every change to one limiter's state, in format v1. JVMs of different releases share that state:
-- see docs/internals/redis-layout.md.
--
-- A pool is the whole limit or one key's share. It has three sorted sets, which stand together in KEYS:
--   leases       lease id -> when it expires
--   line         JVM id -> its place in the order of arrival
--   line-expiry  JVM id -> when it loses that place
-- A pool is named by the index of its first key. Each JVM in line holds back one permit from those behind it.
--
-- Running an operation twice is the same as running it once. The first write of a run is a removal: Redis allows that
-- when out of memory and then lets the script finish, whereas a read-only Redis refuses it.

local call = redis.call
local ALL = 1
local GRANTED, FULL, KEY_FULL = 0, 1, 2
local MAX_JVMS_HINTED = 8
-- Above 100, as a limit seldom divides evenly. With 20 for three JVMs, two would otherwise pass on every permit.
local MAX_PERCENT_OF_EQUAL_PART = 110
local jvm, leaseMillis = ARGV[2], ARGV[3]

local time = call('TIME')
local now = time[1] * 1000 + math.floor(time[2] / 1000)
local cutoff, expiry = string.format('%d', now), string.format('%d', now + leaseMillis)
call('ZREMRANGEBYSCORE', KEYS[ALL], '-inf', cutoff)

-- By pool: how many permits this run has released and not taken again, and the limit that they were under.
local released, limits = {}, {}

-- Never shortens a key's life, as another JVM may have a longer lease.
local function keepFor(key, millis)
  if call('PTTL', key) < tonumber(millis) then
    call('PEXPIRE', key, millis)
  end
end

local function leaveLine(pool, who)
  call('ZREM', KEYS[pool + 1], who)
  call('ZREM', KEYS[pool + 2], who)
end

-- Tells the first JVMs in line that their turn has come. An ACL may forbid it, and polling does without.
local function hint(pool, jvms)
  for _, waiting in ipairs(call('ZRANGE', KEYS[pool + 1], 0, math.min(jvms, MAX_JVMS_HINTED) - 1)) do
    if waiting ~= jvm then
      local root, limiter, rest = string.match(KEYS[pool], '^(.-){(.-)}(.*)')
      local channel, key = root .. 'turn:' .. waiting, string.match(rest, '^:key:(.*):leases$')
      redis.pcall('PUBLISH', channel, key and limiter .. ' ' .. key or limiter)
    end
  end
end

-- Drops what has expired. Gives the number of leases, of JVMs in line, and of those who are ahead of this one.
local function survey(pool)
  if pool ~= ALL then
    call('ZREMRANGEBYSCORE', KEYS[pool], '-inf', cutoff)
  end
  local held, line = call('ZCARD', KEYS[pool]), KEYS[pool + 1]
  if call('EXISTS', line) == 0 then
    return held, 0, 0
  end
  for _, gone in ipairs(call('ZRANGEBYSCORE', KEYS[pool + 2], '-inf', cutoff)) do
    leaveLine(pool, gone)
  end
  -- Redis may have evicted one key of the pair, and a place without an expiry would be held for ever.
  local waiting = call('ZCARD', line)
  if waiting ~= call('ZCARD', KEYS[pool + 2]) then
    call('DEL', line, KEYS[pool + 2])
    return held, 0, 0
  end
  return held, waiting, call('ZRANK', line, jvm) or waiting
end

local function standInLine(pool, millis)
  local last = call('ZRANGE', KEYS[pool + 1], '-1', '-1', 'WITHSCORES')[2] or 0
  call('ZADD', KEYS[pool + 1], 'NX', last + 1, jvm)
  call('ZADD', KEYS[pool + 2], now + millis, jvm)
  keepFor(KEYS[pool + 1], millis)
  keepFor(KEYS[pool + 2], millis)
end

-- A JVM in line may take back a permit that it released in this run, out of turn, if it then holds at most about an
-- equal part. That saves the round trip of a hint. A negative count of its own permits says that it declines.
local function mayTakeBack(pool, limit, own, waiting, ahead)
  local withinPart = (own + 1) * waiting * 100 <= limit * MAX_PERCENT_OF_EQUAL_PART
  return own >= 0 and (released[pool] or 0) > 0 and ahead < waiting and withinPart
end

local function take(pool, id, held)
  call('ZADD', KEYS[pool], expiry, id)
  if held == 0 then
    call('PEXPIRE', KEYS[pool], leaseMillis)
  else
    keepFor(KEYS[pool], leaseMillis)
  end
  released[pool] = math.max(0, (released[pool] or 0) - 1)
end

local function endTurn(pool, waiting, stillFree)
  if waiting > 0 then
    leaveLine(pool, jvm)
    if stillFree > 0 then
      hint(pool, 1)
    end
  end
end

-- In each operation, share is the pool of the call's key, or nil.

-- own and ownInShare are the JVM's running calls, for mayTakeBack. The two times are how long a refused JVM keeps its
-- place in line, and a placeMillis of 0 says that the call does not wait.
local function claim(share, id, keyOnly, limit, limitPerKey, own, ownInShare, placeMillis, sharePlaceMillis)
  keyOnly = keyOnly == 1
  local held, waiting, ahead = survey(ALL)
  local outOfTurn = mayTakeBack(ALL, limit, own, waiting, ahead)
  local keyHeld, keyWaiting, keyAhead, keyOutOfTurn = 0, 0, 0, false
  if share then
    keyHeld, keyWaiting, keyAhead = survey(share)
    -- Those in line cannot use the share while the limit is full, but a nested call can.
    keyOutOfTurn = (keyOnly and held >= limit) or mayTakeBack(share, limitPerKey, ownInShare, keyWaiting, keyAhead)
  end

  local keyRoom = limitPerKey - keyHeld - (keyOutOfTurn and 0 or keyAhead)
  local keyFull = share and keyRoom <= 0
  if keyFull or (not keyOnly and held + (outOfTurn and 0 or ahead) >= limit) then
    if call('ZSCORE', KEYS[share or ALL], id) then
      return GRANTED
    end
    if placeMillis > 0 and keyFull then
      standInLine(share, sharePlaceMillis)
    elseif placeMillis > 0 then
      standInLine(ALL, placeMillis)
      -- Or the share's last place could be gone whenever the turn for a permit comes.
      if share and keyRoom == 1 then
        standInLine(share, placeMillis)
      end
    end
    return keyFull and KEY_FULL or FULL
  end

  if share then
    take(share, id, keyHeld)
  end
  if not keyOnly then
    take(ALL, id, held)
    if not outOfTurn then
      endTurn(ALL, waiting, limit - held - 1)
    end
    if share and not keyOutOfTurn then
      endTurn(share, keyWaiting, limitPerKey - keyHeld - 1)
    end
  end
  return GRANTED
end

local function releaseFrom(pool, id, limit)
  local found = call('ZREM', KEYS[pool], id)
  released[pool], limits[pool] = (released[pool] or 0) + found, limit
  return found
end

-- Gives 1 if the lease was in all its pools.
local function release(share, id, keyOnly, limit, limitPerKey)
  local inAll = keyOnly == 1 and 1 or releaseFrom(ALL, id, limit)
  return inAll * (share and releaseFrom(share, id, limitPerKey) or 1)
end

local function leave(share)
  leaveLine(share or ALL, jvm)
  hint(share or ALL, 1)
  return 0
end

-- Gives 1 if the share has room for this JVM, and otherwise keeps its place in the share's line.
local function watch(share, _, limitPerKey, placeMillis)
  local held, _, ahead = survey(share)
  if held + ahead < limitPerKey then
    return 1
  end
  standInLine(share, placeMillis)
  return 0
end

-- Gives the policy of a server that may evict keys. One that does not let us ask is trusted.
local function evictionPolicy()
  local memory = redis.pcall('INFO', 'memory')
  if type(memory) == 'string' and string.find(memory, '\nmaxmemory:[1-9]') then
    local policy = string.match(memory, '\nmaxmemory_policy:([%w-]+)')
    return policy ~= 'noeviction' and policy
  end
end

-- KEYS: the whole limit, then shares. ARGV[4] is 1 to refuse a server that evicts. Then, for each operation: its name,
-- its share or 0, a lease id, how many numbers follow, and those. Gives each one's answer, and the number of leases.
local function batch()
  local policy = ARGV[4] == '1' and evictionPolicy()
  if policy then
    return redis.error_reply('EVICTS ' .. policy)
  end
  local operations, answers, at = {claim = claim, release = release, leave = leave, watch = watch}, {}, 5
  while ARGV[at] do
    local share, count, numbers = tonumber(ARGV[at + 1]), tonumber(ARGV[at + 3]), {}
    for i = 1, count do
      numbers[i] = tonumber(ARGV[at + 3 + i])
    end
    answers[#answers + 1] = operations[ARGV[at]](share > 0 and share or nil, ARGV[at + 2], unpack(numbers))
    at = at + 4 + count
  end
  for pool = 1, #KEYS, 3 do
    if (released[pool] or 0) > 0 and call('EXISTS', KEYS[pool + 1]) == 1 then
      hint(pool, math.max(1, limits[pool] - call('ZCARD', KEYS[pool])))
    end
  end
  answers[#answers + 1] = call('ZCARD', KEYS[ALL])
  return answers
end

-- KEYS: the limiter's leases, then the set that each id from ARGV[4] on belongs in. Gives the number of leases, and
-- the ids that were missing. Those are put back, as their calls still run.
local function renew()
  local missing = {}
  for i = 2, #KEYS do
    if call('ZADD', KEYS[i], expiry, ARGV[i + 2]) == 1 then
      missing[#missing + 1] = ARGV[i + 2]
    end
    keepFor(KEYS[i], leaseMillis)
  end
  table.insert(missing, 1, call('ZCARD', KEYS[ALL]))
  return missing
end

if ARGV[1] == 'renew' then
  return renew()
end
return batch()
