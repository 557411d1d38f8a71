param("to", { kind = "entity", about = "Where it leads." })
param("worth", { default = 1, min = 0, max = 10 })

return {}
