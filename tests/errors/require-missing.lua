local thing = require("./gotoo")
return thing
