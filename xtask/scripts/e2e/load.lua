-- Has wrk send each line of a file as a request, and count every answer that holds no hit.
local threads, requests, sent = {}, {}, 0
wrong = 0

function setup(thread)
  table.insert(threads, thread)
end

function init(args)
  local headers = { ["Content-Type"] = "application/json", Accept = "application/json, text/event-stream" }
  for body in io.lines(args[1]) do
    table.insert(requests, wrk.format("POST", nil, headers, body))
  end
end

function request()
  sent = sent + 1
  return requests[sent % #requests + 1]
end

function response(status, _, body)
  if status ~= 200 or not body:find("citation_id", 1, true) then
    wrong = wrong + 1
  end
end

function done(summary, latency)
  local errors = summary.errors.connect + summary.errors.read + summary.errors.write + summary.errors.timeout
  for _, thread in ipairs(threads) do
    errors = errors + thread:get("wrong")
  end
  local rate = summary.requests / summary.duration * 1e6
  print(string.format("%f %f %d", rate, latency:percentile(99) / 1000, errors))
end
