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

-- With the plugin nvim-dap, `:DapNew` offers these.
local has_dap, dap = pcall(require, "dap")
if has_dap then
    dap.adapters.plumb = { type = "executable", command = "plumb", args = { "debug" } }
    for _, filetype in ipairs({ "lua", "ron" }) do
        dap.configurations[filetype] = vim.list_extend(dap.configurations[filetype] or {}, {
            { type = "plumb", request = "launch", name = "Play in a window", window = true },
            { type = "plumb", request = "launch", name = "Debug the test in this file", test = "${file}" },
        })
    end
end
