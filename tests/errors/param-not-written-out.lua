local SPEED = 3
param("speed", { default = SPEED })

return {}
