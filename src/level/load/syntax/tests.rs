use super::*;
use crate::level::{FileType, Kind, Value};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

/// What a value holds, without the names of structs, which the `ron` crate's own values drop.
#[derive(Debug, PartialEq)]
enum Plain {
    Nothing,
    Bool(bool),
    /// As the 32-bit number that nearly every key is.
    Number(String),
    Text(String),
    Items(Vec<Plain>),
    Keys(std::collections::BTreeMap<String, Plain>),
}

fn number(number: f64) -> Plain {
    Plain::Number((number as f32 + 0.0).to_string())
}

fn ours(node: &Node) -> Plain {
    match &node.form {
        Form::None => Plain::Nothing,
        Form::Bool(flag) => Plain::Bool(*flag),
        Form::Number(it) => number(*it),
        Form::Text(text) | Form::Backslashed(text) => Plain::Text(text.clone()),
        Form::List(items) | Form::Tuple(_, items) => Plain::Items(items.iter().map(ours).collect()),
        Form::Keyed(_, entries) | Form::Map(entries) => {
            Plain::Keys(entries.iter().map(|entry| (entry.key.clone(), ours(&entry.value))).collect())
        }
    }
}

/// `None` for what no key of a level takes, and so has an error of its own: bytes, and keys that are not text.
fn theirs(value: &ron::Value) -> Option<Plain> {
    Some(match value {
        ron::Value::Option(None) => Plain::Nothing,
        ron::Value::Option(Some(inner)) => theirs(inner)?,
        ron::Value::Bool(flag) => Plain::Bool(*flag),
        ron::Value::Number(it) => number(it.into_f64()),
        ron::Value::Char(letter) => Plain::Text((*letter).into()),
        ron::Value::String(text) => Plain::Text(text.clone()),
        ron::Value::Unit => Plain::Items(Vec::new()),
        ron::Value::Seq(items) => Plain::Items(items.iter().map(theirs).collect::<Option<_>>()?),
        ron::Value::Map(map) => {
            let entry =
                |(key, value)| if let Plain::Text(key) = theirs(key)? { Some((key, theirs(value)?)) } else { None };
            Plain::Keys(map.iter().map(entry).collect::<Option<_>>()?)
        }
        ron::Value::Bytes(_) => return None,
    })
}

fn read(text: &str) -> Result<Plain, String> {
    parse(&Source::new("level.ron", text)).map(|node| ours(&node)).map_err(|error| error.render(false))
}

fn salvage(text: &str) -> Parsed {
    parse_despite_errors(&Source::new("level.ron", text).span(0..text.len()))
}

const GAP: &str = r"( |\n|\t|\u{85}|\u{2028}|\x0c|// \x22\[\(\n|/\* /\* \x22 \*/ \] \*/){0,2}";
const WORD: &str = r"[A-Zé_][a-zß0-9_\u{301}]{0,3}|r#[a-z0-9.+-]{1,4}|r#true|[rb]|info|NaNny|Nonesuch|truer";
const TEXT: &str = concat!(
    r#""(a|é|😀| |\n|,|\)|//|'|\\["'\\nrt0]|\\x41|\\xc3\\xa9|\\u\{1f600\}|\\\n \t){0,6}(\.ron|\.lua|\.glb)?""#,
    r#"|r"[a\\]{0,3}(\.lua)?"|r#{9}"(a|\x22a|\x22#a|\\){0,3}\x22#{9}"#,
);

fn valid_ron() -> impl Strategy<Value = String> {
    let scalar = prop_oneof![
        r"[+-]?(0b[01][01_]{0,4}|0o[0-7]{1,2}|0x[0-9a-fA-F]|[0-9]_?[0-9]?)(i(8|16|32|64))?",
        r"[0-9]{1,2}(u(8|16|32|64))|b'(a|\\n|\\x7f)'|0x1f32|0x1e",
        r"[+-]?(inf|NaN|([0-9][0-9_]{0,2}(\.([0-9][0-9_]{0,2})?)?|\.[0-9]{1,2})([eE][+-]?_?[0-9])?)(f32|f64)?",
        r#"true|false|None|'(a|é|"|\\'|\\u\{e9\})'|[0-9]\.\.=?[0-9]|\.\.[0-9]|[0-9]\.\."#,
        TEXT,
        WORD,
    ];
    let value = scalar.prop_recursive(4, 24, 4, |inner| {
        let padded = (GAP, inner, GAP).prop_map(|(before, value, after)| before + &value + &after).boxed();
        let keyed = |key: &'static str| {
            (key, GAP, padded.clone()).prop_map(|(key, gap, value)| format!("{key}{gap}:{value}")).boxed()
        };
        let between = |open: &'static str, item: BoxedStrategy<String>, close: &'static str| {
            (open, prop::collection::vec(item, 1..4), ",?", GAP)
                .prop_map(move |(open, items, comma, gap)| format!("{open}{}{comma}{gap}{close}", items.join(",")))
        };
        prop_oneof![
            between(r"\[", padded.clone(), "]"),
            between(r"(Name ?)?\(", padded.clone(), ")"),
            between(r"(r#Name|Name)?\(", keyed(WORD), ")"),
            between(r"\{", keyed(TEXT), "}"),
            padded.prop_map(|inner| format!("Some({inner})")),
            r"\[\]|\(\)|\{\}",
        ]
    });
    (r"(# ?! ?\[enable\(implicit_some(, unwrap_newtypes)?,?\)\]){0,2}", GAP, value, GAP)
        .prop_map(|it| it.0 + &it.1 + &it.2 + &it.3)
}

const LEVEL: &str = r#"Level(
    prefabs: {
        "rock": (shape: Sphere(radius: 1), tags: ["a", "b"]),
    },
    entities: [
        (name: "first", position: (1, 2, 3), params: { "k": [1, 2] }),
        (
            name: "second", // é
            field: (source: Point, strength: 4),
            color: "red",
        ),
        (name: "last", solid: false),
    ],
)
"#;

proptest! {
    #![proptest_config(ProptestConfig { cases: 1500, rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn valid_ron_reads_as_the_ron_crate_reads_it(text in valid_ron()) {
        let expected = ron::from_str::<ron::Value>(&text);
        prop_assume!(expected.is_ok());
        prop_assert_eq!(read(&text), Ok(theirs(&expected.unwrap()).unwrap()));
    }

    #[test]
    fn damaged_text_is_read_alike_if_it_is_still_ron_and_explained_if_not(
        edits in prop::collection::vec((0..LEVEL.len() - 1, r#"[\[\](){},:"'/*#rb\\\n 1.é=-]{0,2}"#), 1..4),
    ) {
        let mut letters: Vec<String> = LEVEL.chars().map(String::from).collect();
        for (at, new) in edits {
            letters[at] = new;
        }
        let text = letters.concat();
        let parsed = salvage(&text);
        prop_assert!(parsed.errors.iter().all(|error| error.span.is_some() && !error.hint.is_empty()));
        if let Some(expected) = ron::from_str(&text).ok().and_then(|value| theirs(&value)) {
            prop_assert_eq!(read(&text), Ok(expected));
        }
    }
}

#[test]
fn text_keeps_its_escapes_and_a_path_its_backslashes() {
    let text = |text: &str| Ok(Plain::Text(text.into()));
    assert_eq!(read(r#""Now edit:\nlevels/main.ron""#), text("Now edit:\nlevels/main.ron"));
    assert_eq!(read("\"a\r\nb\\r\\n\""), text("a\nb\r\n"));
    assert_eq!(read(r#""caf\xe9 \\xe9""#), text("café \\xe9"));
    let check = |ron: &str, kind| crate::level::load::check::parse_value(ron, kind, "key", "levels");
    for (written, path) in
        [(r#""..\sounds\coin.ogg""#, "sounds/coin.ogg"), (r#""new\rocks\top\\x64""#, "levels/new/rocks/top/x64")]
    {
        assert_eq!(check(written, Kind::File(FileType::Any)), Ok(Value::File(path.into())));
    }
    for kind in [Kind::Text, Kind::Any, Kind::Entity] {
        assert!(check(r#""wait\! see notes.txt""#, kind).unwrap_err().message.contains("starts no escape"));
    }
}

#[test]
fn one_lost_bracket_quote_or_comma_is_one_error_and_the_rest_is_still_read() {
    let items = LEVEL.find("\"rock\"").unwrap()..LEVEL.find("(name: \"last\"").unwrap();
    for (at, lost) in LEVEL.match_indices([')', ']', '}', '"', ',', ':']).filter(|(at, _)| items.contains(at)) {
        let text = [&LEVEL[..at], &LEVEL[at + 1..]].concat();
        let parsed = salvage(&text);
        let last = parsed.root.part("entities").and_then(|list| list.items().last()?.part("solid"));
        assert!(matches!(last, Some(Node { form: Form::Bool(false), .. })), "{text}");
        let said: Vec<String> = parsed.errors.iter().map(|error| error.render(false)).collect();
        assert!(said.len() == 1 || (said.is_empty() && lost == ","), "{text}\n{}", said.join("\n"));
    }
}

#[test]
fn no_run_of_one_thing_is_slow_or_deep() {
    for piece in
        ["[", "(a:", "{\"a\":", "Some(", "// \n", "/*", "\"", "'", "r#\"", "1..", ")", "a ", "\"a\" ", "#![", "\\"]
    {
        let text = format!("Level(params: {{\"x\": {}}})", piece.repeat(200_000));
        assert!(!salvage(&text).errors.is_empty(), "{piece}");
    }
    assert!(read(&format!("\"{}\"", "\\n".repeat(500_000))).is_ok());
    assert!(read(&("[".repeat(130) + "}")).unwrap_err().contains("nest at most 128 deep"));
}
