//! The manual's tables of commands, and the test that keeps all its tables current.

use crate::reference::current::{keep_current, read};
use crate::reference::tables::{self, code, table};

fn command(command: &clap::Command) -> String {
    let rows = command.get_arguments().filter(|it| it.get_id() != "help" && !it.is_hide_set()).map(|argument| {
        let mut help = argument.get_help().map(ToString::to_string).unwrap_or_default();
        assert!(!help.is_empty(), "`{argument}` of `{}` has no help", command.get_name());
        if argument.get_action().takes_values() {
            let choices: Vec<String> = argument.get_possible_values().iter().map(|it| code(it.get_name())).collect();
            help.extend((!choices.is_empty()).then(|| format!(": {}", choices.join(", "))));
            help.extend(argument.get_default_values().iter().map(|it| format!(" [default: {}]", it.display())));
        }
        [code(&argument.to_string()), help.replace('*', "\\*")]
    });
    let usage = command.clone().render_usage().to_string().replace("Usage: ", "");
    let rows: Vec<[String; 2]> = rows.collect();
    let arguments = if rows.is_empty() { String::new() } else { table(["Argument", "Meaning"], rows.into_iter()) };
    format!("`{usage}`\n\n{}.\n\n{arguments}", command.get_about().unwrap())
}

#[test]
fn the_manual_holds_every_table_and_each_is_current() {
    let mut unplaced = tables::all();
    let mut plumb = super::outline().disable_help_subcommand(true);
    plumb.build();
    unplaced.extend(plumb.get_subcommands().map(|it| (format!("plumb {}", it.get_name()), command(it))));
    let pages = ["level-format", "lua", "testing", "commands"].map(|name| format!("docs/{name}.md"));
    for page in pages {
        let old = read(&page);
        let mut pieces = old.split("<!-- table: ");
        let mut new = pieces.next().unwrap().to_owned();
        for piece in pieces {
            let (name, rest) = piece.split_once(" -->").unwrap();
            let table = unplaced.remove(name).unwrap_or_else(|| panic!("{page}: `{name}` is unknown or repeated"));
            new += &format!("<!-- table: {name} -->\n{table}\n{}", &rest[rest.find("<!-- end -->").unwrap()..]);
        }
        keep_current(&page, &new);
    }
    assert!(unplaced.is_empty(), "add `<!-- table: NAME -->` and `<!-- end -->` to a page for {:?}", unplaced.keys());
}
