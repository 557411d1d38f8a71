//! One walk over the parser's tree, which keeps track of what each name means.

use super::outline::{Assignment, Call, Outline, Place, Scope, Source, Use, Value};
use super::tokens::{Word, range_of, string_of, with_line_feeds};
use full_moon::LuaVersion;
use full_moon::ast::{self, BinOp, Expression, Field, FunctionArgs, Index, Prefix, Suffix, Var};
use full_moon::tokenizer::TokenReference;
use full_moon::visitors::Visitor;
use std::collections::BTreeSet;

/// No key of a level lies deeper in tables than this.
const DEEPEST_VALUE: usize = 8;

pub fn outline(text: &str) -> Outline {
    let parsed = full_moon::parse_fallible(&with_line_feeds(text), LuaVersion::luau());
    let walk = |assigned| {
        let mut walk = Walk { assigned, ..Walk::default() };
        walk.visit_ast(parsed.ast());
        walk.outline
    };
    // Whether a local is a constant is known only at the end, so the first walk finds that out.
    let variables = walk(BTreeSet::new()).assignments.into_iter().filter(|it| it.place.steps.len() == 1);
    let outline = walk(variables.flat_map(|it| it.place.steps).map(|name| name.text).collect());
    let returned = match parsed.ast().nodes().last_stmt() {
        Some(ast::LastStmt::Return(last)) => match last.returns().iter().next() {
            Some(Expression::Var(Var::Name(name))) => Some(word(name).text),
            _ => None,
        },
        _ => None,
    };
    Outline { is_whole: parsed.errors().is_empty(), returned, ..outline }
}

fn word(name: &TokenReference) -> Word {
    Word { text: name.token().to_string(), range: range_of(name.token()) }
}

/// The place of a value that no name holds.
fn nameless(source: Source) -> Place {
    Place { scope: Scope::Function, source, steps: vec![Word::default()] }
}

/// Of a chain that ends so.
fn source_of(last: Option<&Suffix>) -> Source {
    match last {
        Some(Suffix::Call(ast::Call::MethodCall(call))) => Source::Result(word(call.name()).text),
        _ => Source::Unknown,
    }
}

struct Local {
    name: String,
    scope: Scope,
    constant: Option<Word>,
    source: Source,
}

#[derive(Default)]
struct Walk {
    outline: Outline,
    /// The names of the variables that are assigned anywhere.
    assigned: BTreeSet<String>,
    locals: Vec<Local>,
    /// How many locals there were when each open block began.
    blocks: Vec<usize>,
    functions: usize,
    /// The name of the function whose body comes next.
    next_function: Option<String>,
    /// That of the outermost function that is open.
    outermost: Option<String>,
    /// For each open call, if it may catch errors, how many functions are open around it.
    catching: Vec<Option<usize>>,
}

impl Walk {
    fn open<'a>(&mut self, names: impl IntoIterator<Item = &'a TokenReference>) {
        self.blocks.push(self.locals.len());
        for name in names {
            self.declare(word(name).text, None, Source::Unknown);
        }
    }

    fn close(&mut self) {
        self.locals.truncate(self.blocks.pop().unwrap_or_default());
    }

    fn declare(&mut self, name: String, constant: Option<Word>, source: Source) {
        let scope = if self.functions > 0 { Scope::Function } else { Scope::File };
        let (constant, source) = if self.assigned.contains(&name) { Default::default() } else { (constant, source) };
        self.locals.push(Local { name, scope, constant, source });
    }

    fn local(&self, name: &str) -> Option<&Local> {
        self.locals.iter().rfind(|local| local.name == name)
    }

    fn start_at(&self, name: &TokenReference) -> Place {
        let name = word(name);
        let (scope, source) = self.local(&name.text).map(|it| (it.scope, it.source.clone())).unwrap_or_default();
        Place { scope, source, steps: vec![name] }
    }

    fn use_name(&mut self, name: &TokenReference) {
        let place = self.start_at(name);
        if place.scope == Scope::Global {
            self.outline.globals.extend(place.steps);
        }
    }

    fn step(&self, suffix: &Suffix) -> Word {
        match suffix {
            Suffix::Index(Index::Dot { name, .. }) => word(name),
            Suffix::Index(Index::Brackets { expression, .. }) => match self.value(expression, DEEPEST_VALUE) {
                Value::Text(key) => key,
                _ => Word::default(),
            },
            _ => Word::default(),
        }
    }

    fn prefix(&self, prefix: &Prefix) -> Place {
        match prefix {
            Prefix::Name(name) => self.start_at(name),
            _ => nameless(Source::Unknown),
        }
    }

    fn place(&self, variable: &Var) -> Place {
        match variable {
            Var::Name(name) => self.start_at(name),
            Var::Expression(chain) => {
                let mut place = self.prefix(chain.prefix());
                for suffix in chain.suffixes() {
                    match suffix {
                        Suffix::Call(ast::Call::MethodCall(_)) => place = nameless(source_of(Some(suffix))),
                        _ => place.steps.push(self.step(suffix)),
                    }
                }
                place
            }
            _ => Place::default(),
        }
    }

    fn value(&self, expression: &Expression, depth: usize) -> Value {
        let text = |word: Option<Word>| word.map_or(Value::Unknown, Value::Text);
        match expression {
            Expression::String(string) => text(string_of(string.token())),
            Expression::Var(Var::Name(name)) => text(self.local(&word(name).text).and_then(|it| it.constant.clone())),
            Expression::Function(_) => Value::Function,
            Expression::InterpolatedString(string) => match string.segments().next() {
                Some(first) => Value::Starting(string_of(first.literal.token()).unwrap_or_default().text),
                None => text(string_of(string.last_string().token())),
            },
            Expression::Parentheses { expression, .. } if matches!(**expression, Expression::String(_)) => {
                self.value(expression, depth)
            }
            _ if depth >= DEEPEST_VALUE => Value::Unknown,
            Expression::IfExpression(it) => {
                Value::Either(Box::new([it.if_expression(), it.else_expression()].map(|it| self.value(it, depth + 1))))
            }
            Expression::FunctionCall(call) => self.template(call).map_or(Value::Unknown, Value::Template),
            Expression::TableConstructor(table) => self.table(table, depth),
            Expression::Parentheses { expression, .. } => self.value(expression, depth + 1),
            Expression::BinaryOperator { lhs, binop, rhs } => match binop {
                BinOp::And(_) => self.value(rhs, depth + 1),
                BinOp::Or(_) => Value::Either(Box::new([lhs, rhs].map(|side| self.value(side, depth + 1)))),
                BinOp::TwoDots(_) => match self.value(lhs, depth + 1) {
                    Value::Text(Word { text, .. }) | Value::Starting(text) => Value::Starting(text),
                    _ => Value::Unknown,
                },
                _ => Value::Unknown,
            },
            _ => Value::Unknown,
        }
    }

    /// The text of `text:format(...)` or of `string.format(text, ...)`.
    fn template(&self, call: &ast::FunctionCall) -> Option<Word> {
        let is_format = |name: &TokenReference| word(name).text == "format";
        let text = match (call.prefix(), &call.suffixes().collect::<Vec<_>>()[..]) {
            (prefix, [Suffix::Call(ast::Call::MethodCall(method))]) if is_format(method.name()) => match prefix {
                Prefix::Name(name) => return self.local(&word(name).text)?.constant.clone(),
                Prefix::Expression(inner) => self.value(inner, DEEPEST_VALUE),
                _ => return None,
            },
            (_, [Suffix::Index(Index::Dot { name, .. }), Suffix::Call(ast::Call::AnonymousCall(given))])
                if is_format(name) =>
            {
                let FunctionArgs::Parentheses { arguments, .. } = &**given else { return None };
                self.value(arguments.iter().next()?, DEEPEST_VALUE)
            }
            _ => return None,
        };
        if let Value::Text(text) = text { Some(text) } else { None }
    }

    fn table(&self, table: &ast::TableConstructor, depth: usize) -> Value {
        let entry = |field: &Field| match field {
            Field::NameKey { key, value, .. } => (Some(word(key)), self.value(value, depth + 1)),
            Field::ExpressionKey { key, value, .. } => match self.value(key, DEEPEST_VALUE) {
                Value::Text(key) => (Some(key), self.value(value, depth + 1)),
                _ => (Some(Word::default()), self.value(value, depth + 1)),
            },
            Field::NoKey(value) => (None, self.value(value, depth + 1)),
            _ => (None, Value::Unknown),
        };
        Value::Table(table.fields().iter().map(entry).collect())
    }

    fn arguments(&self, arguments: &FunctionArgs) -> Vec<Value> {
        match arguments {
            FunctionArgs::Parentheses { arguments, .. } => arguments.iter().map(|it| self.value(it, 0)).collect(),
            FunctionArgs::String(string) => string_of(string.token()).map(Value::Text).into_iter().collect(),
            FunctionArgs::TableConstructor(table) => vec![self.table(table, 0)],
            _ => Vec::new(),
        }
    }

    /// Notes each call in a chain such as `level:find("door"):send("open")`.
    fn chain<'a>(&mut self, prefix: &Prefix, suffixes: impl Iterator<Item = &'a Suffix>) {
        let mut place = self.prefix(prefix);
        for suffix in suffixes {
            let (name, has_colon, arguments) = match suffix {
                Suffix::Call(ast::Call::MethodCall(call)) => (word(call.name()), true, call.args()),
                Suffix::Call(ast::Call::AnonymousCall(call)) => (place.steps.pop().unwrap_or_default(), false, &**call),
                _ => {
                    place.steps.push(self.step(suffix));
                    continue;
                }
            };
            let mut called = place.clone();
            called.steps.push(name.clone());
            self.note_use(called, true);
            let result = nameless(source_of(Some(suffix)));
            let (receiver, arguments) = (std::mem::replace(&mut place, result), self.arguments(arguments));
            let (is_in_function, is_protected) = (self.functions > 0, self.is_protected());
            self.outline.calls.push(Call {
                within: if self.functions > 0 { self.outermost.clone() } else { None },
                receiver,
                name,
                has_colon,
                arguments,
                is_in_function,
                is_protected,
            });
        }
        self.note_use(place, false);
    }

    fn note_use(&mut self, place: Place, is_called: bool) {
        if place.steps.len() > 1 {
            let is_protected = self.is_protected();
            self.outline.uses.push(Use { place, is_called, is_protected });
        }
    }

    fn is_protected(&self) -> bool {
        self.catching.iter().flatten().any(|around| *around < self.functions)
    }

    fn assign(&mut self, place: Place, value: Value) {
        let (is_in_function, is_protected) = (self.functions > 0, self.is_protected());
        self.outline.assignments.push(Assignment { place, value, is_in_function, is_protected });
    }
}

impl Visitor for Walk {
    fn visit_block(&mut self, _: &ast::Block) {
        self.open([]);
    }

    fn visit_block_end(&mut self, _: &ast::Block) {
        self.close();
    }

    fn visit_numeric_for(&mut self, node: &ast::NumericFor) {
        self.open([node.index_variable()]);
    }

    fn visit_numeric_for_end(&mut self, _: &ast::NumericFor) {
        self.close();
    }

    fn visit_generic_for(&mut self, node: &ast::GenericFor) {
        self.open(node.names());
    }

    fn visit_generic_for_end(&mut self, _: &ast::GenericFor) {
        self.close();
    }

    fn visit_function_body(&mut self, body: &ast::FunctionBody) {
        self.functions += 1;
        self.open([]);
        let function = self.next_function.take();
        if self.functions == 1 {
            self.outermost.clone_from(&function);
        }
        let names = body.parameters().iter().filter_map(|it| match it {
            ast::Parameter::Name(name) => Some(word(name).text),
            _ => None,
        });
        let mut number = 0;
        for name in names {
            let source = match function.clone() {
                Some(function) if name == "self" => Source::SelfOf { table: None, function },
                Some(function) => {
                    number += 1;
                    Source::Parameter(function, number - 1)
                }
                None => Source::Unknown,
            };
            self.declare(name, None, source);
        }
    }

    fn visit_function_body_end(&mut self, _: &ast::FunctionBody) {
        self.functions -= 1;
        self.close();
    }

    fn visit_function_declaration(&mut self, node: &ast::FunctionDeclaration) {
        let mut names = node.name().names().iter().chain(node.name().method_name());
        let mut place = names.next().map(|first| self.start_at(first)).unwrap_or_default();
        place.steps.extend(names.map(word));
        self.next_function = place.steps.iter().skip(1).next_back().map(|it| it.text.clone());
        let source = match &place.steps[..] {
            [table, name] => Source::SelfOf { table: Some(table.text.clone()), function: name.text.clone() },
            _ => Source::Unknown,
        };
        self.assign(place, Value::Function);
        self.open([]);
        if node.name().method_name().is_some() {
            self.locals.push(Local { name: "self".into(), scope: Scope::Function, constant: None, source });
        }
    }

    fn visit_function_declaration_end(&mut self, _: &ast::FunctionDeclaration) {
        self.close();
    }

    fn visit_local_function(&mut self, node: &ast::LocalFunction) {
        self.declare(word(node.name()).text, None, Source::Unknown);
    }

    fn visit_local_assignment_end(&mut self, node: &ast::LocalAssignment) {
        let given = |expression: &Expression| match (self.value(expression, DEEPEST_VALUE), expression) {
            (Value::Text(text), _) => (Some(text), Source::Unknown),
            (_, Expression::FunctionCall(call)) => (None, source_of(call.suffixes().last())),
            _ => Default::default(),
        };
        let mut values = node.expressions().iter().map(given).collect::<Vec<_>>().into_iter();
        for name in node.names() {
            let (constant, source) = values.next().unwrap_or_default();
            self.declare(word(name).text, constant, source);
        }
    }

    fn visit_assignment(&mut self, node: &ast::Assignment) {
        let mut values = node.expressions().iter();
        for variable in node.variables() {
            let (place, value) = (self.place(variable), values.next().map_or(Value::Unknown, |it| self.value(it, 0)));
            if let (Value::Function, [_, .., name], 1) = (&value, &place.steps[..], node.variables().len()) {
                self.next_function = Some(name.text.clone());
            }
            self.assign(place, value);
        }
    }

    fn visit_compound_assignment(&mut self, node: &ast::CompoundAssignment) {
        self.assign(self.place(node.lhs()), Value::Unknown);
    }

    fn visit_field(&mut self, field: &Field) {
        match field {
            Field::NameKey { key, value, .. } => {
                self.next_function = matches!(**value, Expression::Function(_)).then(|| word(key).text);
                self.outline.table_keys.push(word(key));
            }
            Field::ExpressionKey { key, .. } => {
                if let Value::Text(key) = self.value(key, DEEPEST_VALUE) {
                    self.outline.table_keys.push(key);
                }
            }
            _ => {}
        }
    }

    fn visit_function_call(&mut self, call: &ast::FunctionCall) {
        self.chain(call.prefix(), call.suffixes());
        let callee = self.prefix(call.prefix());
        let may_catch = callee.is("pcall") || callee.is("xpcall") || callee.scope == Scope::File;
        self.catching.push(may_catch.then_some(self.functions));
    }

    fn visit_function_call_end(&mut self, _: &ast::FunctionCall) {
        self.catching.pop();
    }

    fn visit_var(&mut self, variable: &Var) {
        match variable {
            Var::Name(name) => self.use_name(name),
            Var::Expression(chain) => self.chain(chain.prefix(), chain.suffixes()),
            _ => {}
        }
    }

    fn visit_prefix(&mut self, prefix: &Prefix) {
        if let Prefix::Name(name) = prefix {
            self.use_name(name);
        }
    }

    fn visit_expression(&mut self, expression: &Expression) {
        let Expression::BinaryOperator { lhs, binop: BinOp::TwoEqual(_) | BinOp::TildeEqual(_), rhs } = expression
        else {
            return;
        };
        for (one, other) in [(lhs, rhs), (rhs, lhs)] {
            if let (Expression::Var(variable), Value::Text(text)) = (&**one, self.value(other, DEEPEST_VALUE)) {
                self.outline.comparisons.push((self.place(variable), text));
            }
        }
    }
}
