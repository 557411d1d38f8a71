use super::*;
use proptest::prelude::*;

fn string_literals(text: &str) -> Vec<Word> {
    tokens(text).flatten().filter_map(|token| string_of(&token)).collect()
}

#[test]
fn strings_are_read_as_lua_reads_them() {
    let text = "-- 'no'\nf('é\\n\\65\\x42\\u{e9}\\z  \\\\', [==[\r\na]]\r\nb]==], `c/{x}.ogg`) --[[ \"no\" ]]";
    let found = string_literals(text);
    let values: Vec<&str> = found.iter().map(|word| word.text.as_str()).collect();
    assert_eq!(values, ["é\nABé\\", "a]]\nb", "c/", ".ogg"]);
    assert_eq!([1, 2, 3].map(|at| &text[found[at].range.clone()]), ["\r\na]]\r\nb", "c/", ".ogg"]);
}

#[test]
fn only_an_assignment_counts_as_one() {
    let script = outline(
        "local a, b, c, d, e, f = 1, 2, 3, 4, 5, 6
        -- a = 1
        local function g() print(a == 1, 'a = 1', { a = 1 }); t.a = 1; b, c = 1, 2; d ..= 'x'; function e() end end
        f --[[ so ]] = 1",
    );
    assert_eq!(
        ["a", "b", "c", "d", "e", "f", "g"].map(|it| script.may_assign(it)),
        [false, true, true, true, true, true, false]
    );
    assert!(outline("local a = = 1").may_assign("a"));
}

#[test]
fn the_change_that_is_pointed_at_is_of_the_right_variable() {
    let text = "local n = 0\nn = 1\nfunction a() local n; n = 2 end\nfunction b() t.k = 1; n = 3; self.state.k = 4 end";
    assert!(text[outline(text).change_of_local("n").unwrap().start..].starts_with("n = 3"));
    assert!(text[outline(text).change_of_key("k").unwrap().start..].starts_with("k = 4"));
}

#[test]
fn a_local_or_a_string_is_no_global() {
    let text = "local io = 1 function t:f(wait) for os in p do print(self, wait, os, io, 'load', slef.x) end end";
    assert_eq!(outline(text).globals_in(0..text.len()).collect::<Vec<_>>(), ["p", "print", "slef"]);
}

#[test]
fn a_constant_stands_for_its_text_and_a_variable_does_not() {
    let script = outline("local A, b = 'x', 'y' f(A, b) b = 'z'");
    assert!(matches!(&script.calls[0].arguments[..], [Value::Text(word), Value::Unknown] if word.text == "x"));
}

#[test]
fn comments_and_strings_are_told_from_code() {
    assert_eq!(code_only("a = 'é!' != b -- &&\r\nc"), "a = '   ' != b      \r\nc");
    assert_eq!(mentions("on_hit(on_hits, 'on_hit') -- on_hit", "on_hit"), (2, 2));
}

#[test]
fn no_depth_overflows_the_stack() {
    let nests = [
        ("x = ", "(", "1", ")"),
        ("x = ", "{a=", "1", "}"),
        ("x = ", "f(", "1", ")"),
        ("x = ", "t[", "1", "]"),
        ("x = ", "- ", "1", ""),
        ("x = ", "1 + ", "1", ""),
        ("x = ", "a .. ", "a", ""),
        ("x = ", "function() return ", "1", " end"),
        ("x = ", "if a then b else ", "c", ""),
        ("x = ", "`{", "1", "}`"),
        ("x = ", "a :: typeof(", "a", ")"),
        ("", "do ", "", " end"),
        ("", "for i = 1, 2 do ", "", " end"),
        ("", "if a then ", "", " end"),
        ("", "repeat ", "", " until a"),
        ("", "function a:b() ", "", " end"),
        ("type T = ", "A<B, ", "C", "> "),
        ("type T = ", "() -> ", "C", ""),
        ("type T = ", "{a: ", "C", "}"),
    ];
    for (start, open, middle, close) in nests {
        for depth in [100, 490, 990, 20_000] {
            let opened = format!("{start}{}{middle}", open.repeat(depth));
            let is_whole = outline(&(opened.clone() + &close.repeat(depth))).is_whole;
            assert!(depth > 100 || is_whole, "{open}");
            assert!(depth < 20_000 || !is_whole, "{open}");
            outline(&opened);
        }
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 300, rng_seed: proptest::test_runner::RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn any_text_gets_an_answer(
        text in r#"(\(|\)|\{|\}|\[|\]|=|,|"|'|`|\\|--|\n|\r|é|!|<|\.|:|a| end | if | then | do | function | local | return ){0,30}"#,
        times in prop::sample::select(vec![1, 1, 1, 300]),
    ) {
        let text = text.repeat(times);
        outline(&text);
        on_one_line(&text);
        prop_assert_eq!(code_only(&text).len(), text.len());
        prop_assert!(string_literals(&text).iter().all(|word| text.get(word.range.clone()).is_some()));
    }
}
