//! The parser recurses with no limit of its own, so it gets a stack that fits the text, or is not run.

use super::tokens::tokens;
use full_moon::tokenizer::{Symbol, TokenType};

/// Luau itself refuses about this many levels.
const DEEPEST: usize = 1000;
/// In bytes. It is enough for the parser when it is not optimised, which a test holds it to.
const STACK_FOR_A_LEVEL: usize = 128 << 10;

/// `None` when the text nests too deeply, or the parser gives way.
pub fn with_stack_for<T: Send>(text: &str, parse: impl FnOnce() -> T + Send) -> Option<T> {
    let thread = std::thread::Builder::new().stack_size((depth(text)? + 8) * STACK_FOR_A_LEVEL);
    std::thread::scope(|scope| thread.spawn_scoped(scope, parse).ok()?.join().ok())
}

/// A bracket or a block that is still open.
#[derive(Default)]
struct Open {
    closer: Option<Symbol>,
    /// In the expression so far. Each may nest the rest of it.
    operators: usize,
    /// In the statement so far. Each may open a type's parameters, which commas do not end.
    angles: usize,
}

/// No less than the depth of the text's tree, whatever is wrong with the text. `None` past the limit.
fn depth(text: &str) -> Option<usize> {
    use Symbol::*;
    let (mut open, mut depth, mut deepest) = (vec![Open::default()], 0, 0);
    for token in tokens(text).flatten() {
        let symbol = match token.token_type() {
            TokenType::Symbol { symbol } => *symbol,
            TokenType::InterpolatedString { .. } => LessThan,
            _ => continue,
        };
        // An `if` in an expression has no `end`, so a bracket closes any that it holds.
        let closed = match symbol {
            End | Until => Some(open.len() - 1),
            RightParen | RightBrace | RightBracket => open.iter().rposition(|it| it.closer != Some(End)),
            _ => None,
        };
        if let Some(at) = closed.filter(|at| open[*at].closer == Some(symbol)) {
            depth -= open.drain(at..).map(|it| 1 + it.operators + it.angles).sum::<usize>();
        }
        let inner = open.last_mut()?;
        if matches!(symbol, Comma | Equal | Semicolon | Local | Return | Do | Then) {
            depth -= std::mem::take(&mut inner.operators);
        }
        if matches!(symbol, Local | Return | Do) {
            depth -= std::mem::take(&mut inner.angles);
        }
        let mut begin = |closer| open.push(Open { closer: Some(closer), ..Open::default() });
        match symbol {
            LeftParen => begin(RightParen),
            LeftBrace => begin(RightBrace),
            LeftBracket => begin(RightBracket),
            Function | Do | If => begin(End),
            Repeat => begin(Until),
            LessThan => open.last_mut()?.angles += 1,
            And | Or | Not | Plus | Minus | Star | Slash | DoubleSlash | Percent | Caret | Hash | TwoDots
            | TwoEqual | TildeEqual | LessThanEqual | GreaterThan | GreaterThanEqual | Ampersand | Pipe
            | QuestionMark | ThinArrow | TwoColons | Ellipsis => open.last_mut()?.operators += 1,
            _ => continue,
        }
        depth += 1;
        deepest = deepest.max(depth);
        if deepest > DEEPEST {
            return None;
        }
    }
    Some(deepest)
}
