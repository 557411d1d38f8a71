-- Neovim reads this when started in this folder, if its option `exrc` is on.
---@diagnostic disable: undefined-global
-- luacheck: read globals vim
vim.lsp.config("plumb", {
    cmd = { "plumb", "lsp" },
    filetypes = { "ron", "lua" },
    root_markers = { "plumb.ron", ".luals" },
    workspace_required = true,
})
vim.lsp.enable("plumb")
