//! "Did you mean" hints.

/// Longer lists of alternatives are noise.
const MOST_LISTED: usize = 14;
/// Comparing is quadratic in length, and nobody mistypes a name this long.
const LONGEST_COMPARED: usize = 100;

/// What to do about a problem.
pub struct Hint {
    pub text: String,
    /// What to write in place of a misspelt name, for an editor's quick fix.
    pub replacement: Option<Box<str>>,
}

impl Hint {
    pub fn did_you_mean(name: &str) -> Self {
        Self { text: format!("did you mean `{name}`?"), replacement: Some(name.into()) }
    }

    pub fn letter_case(name: &str) -> Self {
        Self { text: format!("letter case matters: did you mean `{name}`?"), ..Self::did_you_mean(name) }
    }
}

impl<T: Into<String>> From<T> for Hint {
    fn from(text: T) -> Self {
        Self { text: text.into(), replacement: None }
    }
}

impl std::fmt::Display for Hint {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        out.write_str(&self.text)
    }
}

/// The known name that `typed` is most likely a slip for.
pub fn closest<'a>(typed: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let plain = |name: &str| name.to_lowercase().replace(['_', '-', ' '], "");
    let typed = plain(typed);
    let allowed = (typed.chars().count() / 3).clamp(1, 3);
    let near_in_length = |name: &&str| name.len() <= LONGEST_COMPARED && name.len().abs_diff(typed.len()) <= 6;
    let scored =
        known.into_iter().filter(near_in_length).map(|name| (strsim::osa_distance(&typed, &plain(name)), name));
    scored.filter(|(distance, _)| *distance <= allowed).min_by_key(|(distance, _)| *distance).map(|(_, name)| name)
}

/// A hint for a name that is not among the `known` ones.
pub fn suggest<'a>(typed: &str, known: impl IntoIterator<Item = &'a str>) -> Hint {
    let known: Vec<&str> = known.into_iter().collect();
    let part_of = || known.iter().copied().find(|name| typed.len() > 3 && name.contains(typed));
    match closest(typed, known.iter().copied()).or_else(part_of) {
        Some(name) if name != typed && name.eq_ignore_ascii_case(typed) => Hint::letter_case(name),
        Some(name) => Hint::did_you_mean(name),
        None if known.is_empty() => "there are none to choose from".into(),
        None => {
            let listed: Vec<_> = known.iter().take(MOST_LISTED).map(|name| format!("`{name}`")).collect();
            let more = if known.len() > MOST_LISTED { " and more" } else { "" };
            format!("choose from {}{more}", listed.join(", ")).into()
        }
    }
}
