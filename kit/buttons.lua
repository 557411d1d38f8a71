-- Writes each `{action}` in a text as the key and the pad button that it is on.
local FACE_BUTTONS = { PadSouth = "A", PadEast = "B", PadWest = "X", PadNorth = "Y" }

---@param text string
---@return string
local function buttons(text)
    local written = text:gsub("{([%w_]+)}", function(action)
        local key, pad = level:button(action)
        pad = pad and "pad " .. (FACE_BUTTONS[pad] or pad:sub(4))
        return key and pad and key .. " / " .. pad or key or pad
    end)
    return written
end

return buttons
