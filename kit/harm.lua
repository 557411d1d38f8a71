-- What can befall a player. One who has `health.lua` counts it; any other just goes back to the last checkpoint.
local harm = {}

---@param player Entity
function harm.send_back(player)
    player:respawn()
    player:play_sound("sounds/hurt.ogg")
    player:emit("sent_back")
end

---@param player Entity
---@param by Entity
---@param damage number
function harm.hurt(player, by, damage)
    if player.state.health then
        player:emit("hurt", by, damage)
    else
        harm.send_back(player)
    end
end

return harm
