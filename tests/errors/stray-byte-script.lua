return {}
-- René
