//! Takes the waits out of expressions. Whatever Lua would work out before a wait is put in a variable first.

use super::liveness::Flow;
use super::output::{Code, Output, Piece, code};
use super::scopes::{VARARGS, span};
use full_moon::ast::{self, BinOp, Expression, Field, FunctionArgs, Index, Prefix, Suffix, Var};
use std::ops::Range;

pub const RESULTS: &str = "__results()";

fn joined(codes: Vec<Code>) -> Code {
    codes.join(&Piece::Text(", ".into()))
}

impl Output<'_> {
    /// Writes all that comes up to the expression's last wait, and returns the rest.
    pub fn value(&mut self, expression: &Expression) -> Code {
        let range = span(expression);
        if !self.has_wait(&range) {
            return code![range];
        }
        match expression {
            Expression::BinaryOperator { lhs, binop: binop @ (BinOp::And(_) | BinOp::Or(_)), rhs }
                if self.has_wait(&span(rhs)) =>
            {
                let (result, first) = (self.add_variable(&self.source[range]), self.value(lhs));
                self.assign(&[result], first);
                let test = code![if matches!(binop, BinOp::Or(_)) { "not " } else { "" }, result];
                self.branch(test, span(rhs).end, |this| this.assign_value(result, rhs), |_| {});
                code![result]
            }
            Expression::BinaryOperator { lhs, binop, rhs } => {
                let [left, right] = self.values([&**lhs, &**rhs]).try_into().unwrap_or_default();
                code!["(", left, ") ", &*binop.token().token().to_string(), " (", right, ")"]
            }
            Expression::UnaryOperator { unop, expression } => {
                code![&*unop.token().token().to_string(), "(", self.value(expression), ")"]
            }
            Expression::Parentheses { expression, .. } | Expression::TypeAssertion { expression, .. } => {
                code!["(", self.value(expression), ")"]
            }
            Expression::FunctionCall(call) => self.chain(call.prefix(), &call.suffixes().collect::<Vec<_>>()),
            Expression::Var(Var::Expression(chain)) => {
                self.chain(chain.prefix(), &chain.suffixes().collect::<Vec<_>>())
            }
            Expression::TableConstructor(table) => self.table(table),
            Expression::IfExpression(choice) => {
                let others =
                    choice.else_if_expressions().into_iter().flatten().map(|it| (it.condition(), it.expression()));
                let arms: Vec<_> = [(choice.condition(), choice.if_expression())].into_iter().chain(others).collect();
                let result = self.add_variable(&self.source[range]);
                self.choose(&arms, &|this, value| this.assign_value(result, value), Some(choice.else_expression()));
                code![result]
            }
            Expression::InterpolatedString(text) => {
                let gaps = text.segments().zip(self.values(text.expressions()));
                let pieces =
                    gaps.flat_map(|(segment, gap)| code![&*segment.literal.token().to_string(), "(", gap, ")"]);
                code![pieces.collect::<Code>(), &*text.last_string().token().to_string()]
            }
            _ => code![range],
        }
    }

    fn assign_value(&mut self, variable: usize, expression: &Expression) {
        let value = self.value(expression);
        self.assign(&[variable], value);
    }

    /// As `value`, for several that are worked out from left to right.
    fn values<'e>(&mut self, expressions: impl IntoIterator<Item = &'e Expression>) -> Vec<Code> {
        let all: Vec<_> = expressions.into_iter().collect();
        let last = all.iter().rposition(|it| self.has_wait(&span(it))).unwrap_or(0);
        let mut codes = Vec::new();
        for (index, expression) in all.into_iter().enumerate() {
            let value = self.value(expression);
            codes.push(if index < last { self.keep(value, span(expression)) } else { value });
        }
        codes
    }

    pub fn list<'e>(&mut self, expressions: impl IntoIterator<Item = &'e Expression>) -> Code {
        joined(self.values(expressions))
    }

    /// Works out a value now, unless it would be the same after a wait. `range` is its text.
    pub fn keep(&mut self, value: Code, range: Range<usize>) -> Code {
        let text = &self.source[range.clone()];
        let is_constant = match (&value[..], self.scopes.uses.get(&range.start)) {
            ([Piece::Read(variable)], _) => self.is_added(*variable),
            ([Piece::Source(_)], Some(used)) if used.length == range.len() => {
                text != VARARGS
                    && used.variable.is_none_or(|it| !self.is_own(it) || !self.scopes.variables[it].is_assigned)
            }
            ([Piece::Source(_)], _) => !text.contains('\n') && super::pairing::is_literal(text),
            _ => false,
        };
        if is_constant {
            return value;
        }
        let variable = self.add_variable(text);
        self.assign(&[variable], value);
        code![variable]
    }

    /// Whether a chain names a function of a library or of the file, which cannot change, as `math.max` does.
    fn is_fixed(&self, prefix: &Prefix, suffixes: &[&Suffix]) -> bool {
        let is_outside =
            matches!(prefix, Prefix::Name(_)) && self.variable_at(span(prefix).start).is_none_or(|it| !self.is_own(it));
        is_outside && suffixes.iter().all(|it| matches!(it, Suffix::Index(Index::Dot { .. })))
    }

    /// A name or a bracket, and the calls and indexes that follow it.
    pub fn chain(&mut self, prefix: &Prefix, suffixes: &[&Suffix]) -> Code {
        let mut range = span(prefix);
        let mut head = if let Prefix::Expression(inner) = prefix { self.value(inner) } else { code![range.clone()] };
        for (index, suffix) in suffixes.iter().enumerate() {
            let own = span(suffix);
            head = match suffix {
                _ if !self.has_wait(&own) => code![head, own.clone()],
                Suffix::Call(ast::Call::AnonymousCall(arguments))
                    if self.scopes.waits.get(&own.end) == Some(&range.start) =>
                {
                    let call = code!["__", &self.source[range.clone()], "(", self.arguments(arguments), ")"];
                    self.go_to_line_of(range.start);
                    self.wait(range.start..own.end, call);
                    code![RESULTS]
                }
                Suffix::Call(ast::Call::AnonymousCall(arguments)) => {
                    let callee = if self.is_fixed(prefix, &suffixes[..index]) {
                        self.on_one_line(head)
                    } else {
                        self.keep(head, range.clone())
                    };
                    code![callee, "(", self.arguments(arguments), ")"]
                }
                Suffix::Call(ast::Call::MethodCall(call)) => {
                    let name = call.name().token().to_string();
                    code![self.keep(head, range.clone()), ":", &*name, "(", self.arguments(call.args()), ")"]
                }
                Suffix::Index(Index::Brackets { expression, .. }) => {
                    code![self.keep(head, range.clone()), "[ ", self.value(expression), " ]"]
                }
                _ => code![head, own.clone()],
            };
            range.end = own.end;
        }
        head
    }

    /// For names and dots that are written later than they stood, so that they add no line.
    fn on_one_line(&self, code: Code) -> Code {
        let text = |piece| {
            if let Piece::Source(range) = piece { crate::lua_text::on_one_line(&self.source[range]) } else { None }
        };
        code![&*code.into_iter().filter_map(text).collect::<String>()]
    }

    fn arguments(&mut self, arguments: &FunctionArgs) -> Code {
        match arguments {
            FunctionArgs::Parentheses { arguments, .. } => self.list(arguments),
            FunctionArgs::TableConstructor(table) if self.has_wait(&span(table)) => self.table(table),
            other => code![span(other)],
        }
    }

    fn table(&mut self, table: &ast::TableConstructor) -> Code {
        let parts = table.fields().iter().flat_map(|field| match field {
            Field::ExpressionKey { key, value, .. } => vec![&**key, value],
            Field::NameKey { value, .. } => vec![&**value],
            Field::NoKey(value) => vec![value],
            _ => Vec::new(),
        });
        let mut values = self.values(parts).into_iter();
        let mut next = || values.next().unwrap_or_default();
        let fields = table.fields().iter().map(|field| match field {
            Field::ExpressionKey { .. } => code!["[ ", next(), " ] = ", next()],
            Field::NameKey { key, .. } => code![&*key.token().to_string(), " = ", next()],
            _ => next(),
        });
        code!["{ ", joined(fields.collect()), " }"]
    }

    /// What an assignment writes to. Its table and its key are worked out now if there is a wait to come.
    pub fn place(&mut self, target: &Var, is_before_a_wait: bool) -> Code {
        let Var::Expression(chain) = target else { return code![span(target)] };
        let suffixes: Vec<_> = chain.suffixes().collect();
        let Some((last, rest)) = suffixes.split_last().filter(|_| is_before_a_wait) else {
            return self.chain(chain.prefix(), &suffixes);
        };
        let table = self.chain(chain.prefix(), rest);
        let table = self.keep(table, span(target).start..rest.last().map_or(span(chain.prefix()), span).end);
        match last {
            Suffix::Index(Index::Brackets { expression, .. }) => {
                let key = self.value(expression);
                code![table, "[ ", self.keep(key, span(expression)), " ]"]
            }
            _ => code![table, self.on_one_line(code![span(last)])],
        }
    }

    /// Writes an `if`. On the way to a wait that ends by `end`, it takes the first arm whatever the test.
    fn branch(&mut self, test: Code, end: usize, then: impl FnOnce(&mut Self), otherwise: impl FnOnce(&mut Self)) {
        let (other, after) = (self.label(), self.label());
        self.write(code![
            "if __r == 0 and (",
            test,
            &*format!(") or __r ~= 0 and __r <= {} then", self.last_wait(end))
        ]);
        self.flow.push(Flow::MayGoto(other));
        then(self);
        self.flow.extend([Flow::Goto(after), Flow::Label(other)]);
        self.text("else");
        otherwise(self);
        self.flow.push(Flow::Label(after));
        self.text("end");
    }

    /// Writes the first arm whose test holds, or else the last.
    pub fn choose<T: full_moon::node::Node>(
        &mut self,
        arms: &[(&Expression, &T)],
        write: &dyn Fn(&mut Self, &T),
        last: Option<&T>,
    ) {
        let Some(((condition, arm), rest)) = arms.split_first() else {
            return last.map_or((), |last| write(self, last));
        };
        let (test, end) = (self.value(condition), span(arm).end.max(span(condition).end));
        self.branch(test, end, |this| write(this, arm), |this| this.choose(rest, write, last));
    }
}
