param("speed", { defualt = 3 })

return {}
