-- Works each feature of `plumb lsp` through Neovim's own commands, in a new project. See `.ci/editors`.
---@diagnostic disable: undefined-global
-- luacheck: globals vim

local FILES = {
    ["yard/kit.ron"] = {
        "Level(prefabs: {",
        '    "moon": (shape: Sphere(radius: 3), field: (source: Surface, strength: 4), color: "#ff8000"),',
        "})",
    },
    ["yard/yard.ron"] = {
        "Level(",
        '    include: ["kit.ron"],',
        '    script: "yard.lua",',
        "    entities: [",
        '        (tags: ["é😀"], name: "home", prefab: "moon", field: (range: 9)),',
        '        (name: "flag", parent: "home"),',
        "    ],",
        ")",
    },
    ["yard/yard.lua"] = { 'return { on_start = function() print(level:find("home"), level:spawn("moon")) end }' },
}

local function wait(what, is_done)
    assert(vim.wait(60000, is_done, 10), "waited in vain for " .. what)
    print("ok: " .. what .. "\n")
end

local function text(buffer)
    return table.concat(vim.api.nvim_buf_get_lines(buffer or 0, 0, -1, false), "\n")
end

local function has(part, buffer)
    return text(buffer):find(part, 1, true) ~= nil
end

local function open(file)
    vim.cmd.edit({ file, bang = true })
    assert(vim.wait(60000, function() return #vim.lsp.get_clients({ bufnr = 0, name = "plumb" }) == 1 end))
end

--- Puts the cursor at the start of the first match.
local function go(pattern)
    vim.fn.cursor(1, 1)
    assert(vim.fn.search("\\V" .. pattern, "cW") > 0, pattern)
end

local function replace(old, new)
    go(old)
    local row, column = unpack(vim.api.nvim_win_get_cursor(0))
    vim.api.nvim_buf_set_text(0, row - 1, column, row - 1, column + #old, { new })
end

--- The text that each message marks.
local function marked()
    local found = vim.diagnostic.get(0)
    table.sort(found, function(a, b) return a.lnum < b.lnum end)
    return table.concat(vim.tbl_map(function(it)
        return vim.api.nvim_buf_get_text(0, it.lnum, it.col, it.end_lnum, it.end_col, {})[1]
    end, found), " ")
end

local function list_of(ask)
    local items
    ask({ on_list = function(list) items = list.items end })
    assert(vim.wait(60000, function() return items ~= nil end))
    return items
end

local function fix()
    vim.lsp.buf.code_action({ apply = true })
end

vim.fn.mkdir("yard")
for name, lines in pairs(FILES) do
    vim.fn.writefile(vim.tbl_map(function(line) return line .. "\r" end, lines), name)
end
vim.cmd("filetype on")
dofile(".nvim.lua")
open("yard/yard.ron")
assert(vim.bo.fileformat == "dos")

replace('"moon"', '"mon"')
replace('["kit.ron"]', '["kit.ron"')
wait("messages in unsaved text, past a syntax error", function() return marked() == '[ "mon"' end)
go('mon"')
fix()
wait("a quick fix after an emoji", function() return has('prefab: "moon", field') end)
replace('["kit.ron"', '["kit.ron"]')
wait("messages that clear", function() return marked() == "" end)

replace('parent: "home"', 'parent: "home", shape: Tor')
go("Tor")
vim.cmd("normal! 3l")
local client = vim.lsp.get_clients({ name = "plumb" })[1]
local cursor = vim.lsp.util.make_position_params(0, client.offset_encoding)
local offered = client:request_sync("textDocument/completion", cursor, 60000).result.items
local torus = vim.iter(offered):find(function(item) return item.label == "Torus" end)
replace("Tor", "")
go("shape: ")
vim.cmd("normal! 7l")
vim.snippet.expand(torus.textEdit.newText)
vim.snippet.stop()
vim.api.nvim_feedkeys(vim.keycode("<Esc>"), "nx", false)
wait("completion of a variant with its parts", function() return has("shape: Torus(radius: 3, tube_radius: 1)),") end)

go("range")
vim.lsp.buf.hover()
wait("hover", function()
    return vim.iter(vim.api.nvim_list_wins()):any(function(window)
        local buffer = vim.api.nvim_win_get_buf(window)
        return has("(m)", buffer) and has("Default", buffer)
    end)
end)

local outline = vim.tbl_map(function(item) return item.text end, list_of(vim.lsp.buf.document_symbol))
wait("an outline", function() return #outline == 2 and outline[1]:find("home") and outline[2]:find("flag") end)

vim.wo.foldmethod, vim.wo.foldexpr, vim.wo.foldlevel = "expr", "v:lua.vim.lsp.foldexpr()", 99
wait("folding", function()
    vim.cmd("normal! zx")
    return vim.fn.foldlevel(2) == 1 and vim.fn.foldlevel(5) == 2
end)

go('home"')
local uses = list_of(function(options) vim.lsp.buf.references(nil, options) end)
wait("references, in Lua too", function() return #uses == 3 end)
vim.lsp.buf.rename("nést")
wait("a rename across files", function()
    local script = vim.fn.bufnr("yard/yard.lua")
    return has('name: "nést"') and has('parent: "nést"') and script > 0 and has('level:find("nést")', script)
end)
vim.cmd("silent wall")
local said = vim.fn.system({ "plumb", "check", "yard" })
assert(said:find("0 errors, 0 warnings"), said)

go('moon"')
vim.lsp.buf.definition()
wait("going to a prefab", function() return vim.fn.expand("%:t") == "kit.ron" and vim.fn.line(".") == 2 end)
vim.lsp.document_color.enable(true, { bufnr = 0 })
wait("a colour swatch", function()
    -- Neovim marks colours only as it draws.
    vim.cmd("redraw!")
    return vim.iter(vim.api.nvim_buf_get_extmarks(0, -1, { 1, 0 }, { 1, -1 }, { details = true })):any(function(mark)
        return mark[4].hl_group and vim.api.nvim_get_hl(0, { name = mark[4].hl_group }).bg == 0xff8000
    end)
end)

open("yard/yard.lua")
replace('"moon"', '"mooon"')
wait("a message about a name in Lua", function() return marked() == "mooon" end)
go("mooon")
fix()
wait("its fix", function() return has('spawn("moon")') and marked() == "" end)

-- The window leaves this note when it is asked for an entity's line.
for _, lock in ipairs(vim.fn.glob(vim.env.XDG_CACHE_HOME .. "/plumb/editors/*.lock", false, true)) do
    local note = { path = vim.fn.fnamemodify("yard/yard.ron", ":p"), line = 6, utf16_offset = 8 }
    vim.fn.writefile({ vim.json.encode(note) }, (lock:gsub("%.lock$", ".line")))
end
wait("the line that the window asks for", function() return vim.fn.expand("%:t") == "yard.ron" and vim.fn.line(".") == 6 end)

-- No registry has nvim-dap, so a stand-in takes the project's set-up, and the adapter that it names is started by hand.
package.loaded.dap = { adapters = {}, configurations = {} }
dofile(".nvim.lua")
local adapter, launch = package.loaded.dap.adapters.plumb, vim.deepcopy(package.loaded.dap.configurations.lua[2])
launch.test = launch.test:gsub("%${file}", "tests/main.test.lua")
local told = ""
local debugger = vim.system(vim.list_extend({ adapter.command }, adapter.args), {
    stdin = true,
    stdout = function(_, more) told = told .. (more or "") end,
})
for seq, request in ipairs({ { "initialize", { adapterID = "plumb" } }, { "launch", launch }, { "configurationDone" } }) do
    local body = vim.json.encode({ seq = seq, type = "request", command = request[1], arguments = request[2] })
    debugger:write("Content-Length: " .. #body .. "\r\n\r\n" .. body)
end
wait("a test in the debugger", function() return told:find("the test passed", 1, true) ~= nil end)
debugger:write(nil)
assert(debugger:wait().code == 0)
