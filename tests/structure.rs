//! The source is arranged as `docs/architecture.md` says.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

fn stem(path: &Path) -> String {
    path.file_stem().unwrap().to_string_lossy().into()
}

/// The files and folders of shipped code in a folder.
fn parts(folder: &Path) -> Vec<PathBuf> {
    let all = std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    all.filter(|path| {
        !stem(path).ends_with("tests") && (path.is_dir() || path.extension().is_some_and(|it| it == "rs"))
    })
    .collect()
}

fn code(path: &Path) -> String {
    if path.is_dir() {
        return parts(path).iter().map(|part| code(part)).collect();
    }
    let text = std::fs::read_to_string(path).unwrap();
    text.split("mod tests {").next().unwrap().into()
}

/// The first word of each path that starts with `start`.
fn named_after(code: &str, start: &str) -> BTreeSet<String> {
    let word = |rest: &str| rest.split(|it: char| !it.is_alphanumeric() && it != '_').next().unwrap().into();
    code.split(start).skip(1).map(word).collect()
}

#[test]
fn a_module_uses_only_those_above_it_in_the_map() {
    let page = std::fs::read_to_string(root().join("docs/architecture.md")).unwrap();
    let rows =
        page.lines().skip_while(|line| !line.starts_with("| `src/`")).skip(2).take_while(|line| !line.is_empty());
    let order: Vec<&str> = rows.flat_map(|row| row.split('|').nth(1).unwrap().split('`').skip(1).step_by(2)).collect();
    for module in parts(&root().join("src")).iter().filter(|path| !["lib", "main"].contains(&&*stem(path))) {
        let name = stem(module);
        let place = order.iter().position(|it| *it == name).unwrap_or_else(|| panic!("`{name}` is not in the map"));
        for used in named_after(&code(module), "crate::").iter().filter(|it| order.contains(&it.as_str())) {
            assert!(order[..=place].contains(&used.as_str()), "`{name}` uses `{used}`, which is below it");
        }
    }
}

#[test]
fn the_files_of_a_folder_do_not_import_each_other_in_a_cycle() {
    let mut folders = vec![root().join("src")];
    while let Some(folder) = folders.pop() {
        let (inner, files): (Vec<_>, Vec<_>) = parts(&folder).into_iter().partition(|path| path.is_dir());
        folders.extend(inner);
        let mut uses: BTreeMap<_, _> =
            files.iter().map(|file| (stem(file), named_after(&code(file), "super::"))).collect();
        // Whatever needs none of those that are left is in no cycle.
        while let Some(leaf) =
            uses.iter().find(|(_, used)| used.iter().all(|it| !uses.contains_key(it))).map(|it| it.0.clone())
        {
            uses.remove(&leaf);
        }
        assert!(uses.is_empty(), "a cycle in {}, among {:?}", folder.display(), uses.keys());
    }
}

/// So that a new component is one file, one record and one line of the list in `world/mod.rs`.
#[test]
fn the_core_of_the_world_names_no_component() {
    let world = root().join("src/world");
    let whole = code(&world.join("mod.rs"));
    let list = whole.split("    components {").nth(1).unwrap().split('}').next().unwrap();
    let rows = list.lines().filter_map(|line| line.trim().trim_start_matches("pub ").split_once(": "));
    let mut signs: Vec<String> = vec!["components::".into()];
    for (field, kind) in rows {
        let module = kind.split("::").next().unwrap();
        signs.extend([format!("self.{field}."), format!("world.{field}."), format!("{module}::")]);
    }
    assert!(signs.len() > 60, "the list of components was not found");

    let core = parts(&world).into_iter().filter(|path| path.is_file()).chain(parts(&world.join("change")));
    let mut found = Vec::new();
    for file in core {
        let code = code(&file).replace(list, "");
        // What the world exports is no use of its own.
        for line in code.lines().map(str::trim).filter(|line| !line.starts_with("//") && !line.starts_with("pub use")) {
            let is_named = |sign: &String| {
                line.match_indices(sign)
                    .any(|(at, _)| !line[..at].ends_with(|it: char| it.is_alphanumeric() || it == '_' || it == ':'))
            };
            if line != "use components::*;" && signs.iter().any(is_named) {
                found.push(format!("{}: {line}", file.strip_prefix(&world).unwrap().display()));
            }
        }
    }
    assert!(found.is_empty(), "\n{}", found.join("\n"));
}
