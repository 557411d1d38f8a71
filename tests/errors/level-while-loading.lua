local thing = {}
local hero = level:find("hero")
return thing
