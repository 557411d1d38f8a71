//! The lines of an OBJ or MTL file.

use crate::diagnostic::Problem;

/// Visits each line as its first word and the rest, with lines that end in a backslash joined to the next.
/// A problem gains the line's number.
pub fn for_each_statement(text: &str, mut visit: impl FnMut(&str, &str) -> Result<(), Problem>) -> Result<(), Problem> {
    let mut joined = String::new();
    let lines = text.lines().flat_map(|line| line.split('\r')).chain([""]);
    for (line, number) in lines.map(str::trim).zip(1..) {
        if line.starts_with('#') {
            continue;
        }
        joined.push_str(line.trim_end_matches('\\'));
        if line.ends_with('\\') {
            joined.push(' ');
            continue;
        }
        let (keyword, rest) = joined.split_once(char::is_whitespace).unwrap_or((&joined, ""));
        visit(keyword, rest.trim()).map_err(|problem| problem.within(format!("line {number}")))?;
        joined.clear();
    }
    Ok(())
}

/// Up to any comment.
pub fn words(rest: &str) -> impl Iterator<Item = &str> {
    rest.split('#').next().unwrap_or_default().split_whitespace()
}
