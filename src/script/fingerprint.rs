//! Tells a change to a script's code from a change to its comments or layout.

use super::compile;

/// Equal for two texts that do the same thing. `None` if the text does not compile.
pub fn of(text: &str) -> Option<Vec<u8>> {
    // Bytecode keeps the line of every function even with no debug information, so all is put on one line.
    compile::compiler(0).compile(on_one_line(text)).ok()
}

fn on_one_line(mut rest: &str) -> String {
    let mut line = String::new();
    while let Some(first) = rest.chars().next() {
        let length = if let Some(comment) = rest.strip_prefix("--") {
            line.push(' ');
            2 + long_bracket(comment).unwrap_or_else(|| comment.find(['\n', '\r']).unwrap_or(comment.len()))
        } else if let Some(length) = long_bracket(rest) {
            line += &format!("{:?}", rest[..length].replace("\r\n", "\n")).replace("\\u", "\\\\u");
            length
        } else if "\"'`".contains(first) {
            let mut is_escaped = false;
            let closes = |letter: char| {
                let is_end = letter == first && !is_escaped;
                is_escaped = letter == '\\' && !is_escaped;
                is_end
            };
            let length = rest[1..].find(closes).map_or(rest.len(), |at| at + 2);
            line += &rest[..length];
            length
        } else {
            line.push(if first.is_whitespace() { ' ' } else { first });
            first.len_utf8()
        };
        rest = &rest[length..];
    }

    line
}

/// The length of the `[==[ ... ]==]` that `text` starts with.
fn long_bracket(text: &str) -> Option<usize> {
    let inner = text.strip_prefix('[')?;
    let level = inner.len() - inner.trim_start_matches('=').len();
    inner[level..]
        .starts_with('[')
        .then(|| text.find(&format!("]{}]", "=".repeat(level))).map_or(text.len(), |at| at + level + 2))
}

#[cfg(test)]
mod tests {
    use super::of;

    #[test]
    fn only_code_counts() {
        let plain = of("local a = '--\\'' return function() return a, [[--\nx]] end");
        assert!(plain.is_some());
        assert_eq!(
            of("-- it's\nlocal a = '--\\'' --[=[ ]] \n ]=]\n\nreturn function()\n  return a, [[--\nx]]\nend"),
            plain
        );
        assert_ne!(of("local a = '-- \\'' return function() return a, [[--\nx]] end"), plain);
        assert_ne!(of("local a = '--\\'' return function() return a, [[--\ny]] end"), plain);
    }
}
