[32mlocal[0m it = {}
return it
