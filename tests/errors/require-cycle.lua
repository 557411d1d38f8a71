local thing = require("./require-cycle")
return thing
