//! Keeps what is generated current. `UPDATE_DOCS=1 cargo test reference` rewrites it.

use std::path::Path;

pub fn read(file: &str) -> String {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join(file);
    std::fs::read_to_string(path).unwrap_or_default().replace("\r\n", "\n")
}

pub fn keep_current(file: &str, wanted: &str) {
    if std::env::var_os("UPDATE_DOCS").is_some() {
        std::fs::write(Path::new(env!("CARGO_MANIFEST_DIR")).join(file), wanted).unwrap();
    }
    let found = read(file);
    let stale = wanted.lines().zip(found.lines()).find(|(wanted, found)| wanted != found);
    assert!(found == wanted, "{file} is out of date: run `UPDATE_DOCS=1 cargo test reference`\n{stale:#?}");
}
