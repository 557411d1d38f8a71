//! The images that a project's files name, whether or not any run has read them yet.

use super::project::{project_files, project_root};
use crate::diagnostic::text;
use crate::level::paths;
use crate::project::path_text;

/// The path of each PNG that is named in the project of a level. A test names the pictures that it takes, so it does not count.
pub fn images_named_near(level: &str) -> Vec<String> {
    let here = path_text(&std::env::current_dir().unwrap_or_default());
    let level = paths::join(&here, level);
    let unmarked = if level.starts_with(&format!("{here}/")) { &here } else { paths::folder(&level) };
    let mut found = Vec::new();
    for file in project_files(project_root(&level).unwrap_or(unmarked)) {
        let can_name = [".ron", ".lua", ".gltf", ".mtl"].iter().any(|ending| file.to_lowercase().ends_with(ending));
        let Some(bytes) = can_name.then(|| std::fs::read(&file).ok()).flatten() else { continue };
        let text = text::decode(&bytes);
        let pieces =
            text.split(['"', '\'', '\r', '\n']).map(str::trim).filter(|it| it.to_lowercase().ends_with(".png"));
        // In a material's file a name has no quotes, and follows other words.
        let names = pieces.flat_map(|it| it.match_indices(' ').map(|(at, _)| &it[at + 1..]).chain([it]));
        if !text.contains(":screenshot") {
            found.extend(names.map(|name| paths::join(paths::folder(&file), name)));
        }
    }
    found
}
