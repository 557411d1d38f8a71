use super::current::{keep_current, read};
use super::*;
use crate::level::Assets;
use crate::testing::{Options, plan};
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

#[test]
fn the_editor_definitions_are_current() {
    keep_current(DEFINITIONS_FILE, &definitions());
}

#[test]
fn each_group_has_a_class_of_its_own() {
    let classes: BTreeSet<String> = Group::all().into_iter().map(Group::class).collect();
    assert_eq!(classes.len(), Group::all().len());
}

/// Runs `body` as a test, in an empty level.
fn run_lua(body: &str) {
    let text = format!("test('it', 'Level()', function(t)\n{body}\nend)");
    let assets = Assets::new(Arc::new(BTreeMap::from([("a.test.lua".to_owned(), Arc::from(text.as_bytes()))])));
    let outcome = plan(&assets, "a.test.lua").unwrap().0[0].run(&Options::default());
    if let Err(failure) = outcome.result {
        panic!("{}", failure.diagnostics[0].render(false));
    }
}

#[test]
fn every_described_call_exists() {
    let lists =
        [("", library::GLOBALS), ("", library::LUAU), ("vec(1, 2, 3).", library::VECTOR), ("t.", library::TESTER)];
    for (owner, list) in lists {
        for it in list.iter() {
            run_lua(&format!("t:equal(type({owner}{}), 'function')", it.name));
        }
    }
}

#[test]
fn every_method_of_tests_and_vectors_is_described() {
    let names = |list: &[Function]| list.iter().map(|it| it.name).collect::<Vec<_>>().join(" ");
    run_lua(&format!(
        "for name in pairs(t) do assert(table.find(string.split('{}', ' '), name), name) end",
        names(library::TESTER)
    ));
    assert_eq!(format!("x y z {}", names(library::VECTOR)), crate::script::VECTOR_PARTS.join(" "));
}

#[test]
fn luacheck_knows_every_global() {
    let (settings, definitions) = (read(".luacheckrc"), definitions());
    let names = definitions.lines().filter_map(|line| Some(line.strip_prefix("function ")?.split_once('(')?.0));
    for name in names.filter(|name| !name.contains(':')) {
        let last = name.rsplit('.').next().unwrap();
        assert!(settings.contains(&format!("\"{last}\"")), ".luacheckrc lacks `{name}`");
    }
}

#[test]
fn a_variant_s_example_is_valid_and_gives_just_the_parts_that_it_requires() {
    use crate::level::check::Checker;
    for group in Group::all() {
        let Group::Variants(choice) = group else { continue };
        for variant in choice.variants.iter().filter(|variant| !variant.parts.is_empty()) {
            let node = crate::level::syntax::parse(&crate::diagnostic::Source::new("", variant.example)).unwrap();
            let value = Checker::new("", variant.example).variant(&node, choice, variant.name).expect(variant.example);
            for part in variant.parts {
                assert_eq!(value.part(part.name).is_some(), variant.requires(part.name), "{}", variant.example);
            }
        }
    }
}
