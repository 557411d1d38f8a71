//! Tells a change to a script's code from a change to its comments or layout.

use super::compile;
use crate::lua_text;

/// Equal for two texts that do the same thing. `None` if the text does not compile.
pub fn of(text: &str) -> Option<Vec<u8>> {
    // Bytecode keeps the line of every function even with no debug information, so all is put on one line.
    compile::compiler(0).compile(lua_text::on_one_line(text).unwrap_or_else(|| text.into())).ok()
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
        assert_eq!(of("return `a{ 1 }b` -- c").unwrap(), of("return\n`a{1}b`").unwrap());
    }
}
