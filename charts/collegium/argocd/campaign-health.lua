-- Argo CD's health check for a Campaign. docs/shared-service.md says where it goes.
local status = obj.status or {}
if status.observedGeneration ~= obj.metadata.generation then
  return { status = "Progressing", message = "The operator has not seen this spec yet." }
end

local holds = {}
for _, condition in ipairs(status.conditions or {}) do
  if condition.status == "True" then
    holds[condition.type] = condition
  end
end

-- These stalls end when others' work does.
local waitsForRoom = { Queued = true, WaitingForGpu = true, DeviceQuotaExceeded = true }

if holds.Complete then
  return { status = "Healthy", message = holds.Complete.message }
elseif holds.Suspended then
  return { status = "Suspended", message = holds.Suspended.message }
elseif holds.Stalled then
  local health = waitsForRoom[holds.Stalled.reason] and "Progressing" or "Degraded"
  return { status = health, message = holds.Stalled.message }
end
return { status = "Progressing", message = holds.Reconciling and holds.Reconciling.message or "" }
