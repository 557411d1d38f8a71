//! Holds the manual to the product: its examples load and pass, its commands exist, and its links lead somewhere.
//!
//! A `ron` or `lua` block is a whole level, script or test. A word after the language, as in `lua coin.lua`, saves it
//! under that name for the page's other examples. In a `console` block, each `$ plumb ...` is run, and must print the
//! lines below it. The references' tables are kept complete by the tests in `src/reference`.

use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag, TagEnd};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

#[derive(Default)]
struct Page {
    path: PathBuf,
    blocks: Vec<Block>,
    /// Code within sentences and tables.
    spans: Vec<String>,
    links: Vec<String>,
    anchors: Vec<String>,
}

struct Block {
    /// As `docs/lua.md:12`.
    place: String,
    language: String,
    name: Option<String>,
    text: String,
}

fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

fn pages() -> Vec<Page> {
    let files = fs::read_dir(root().join("docs")).unwrap().map(|entry| entry.unwrap().path());
    let pages = files.filter(|path| path.extension().is_some_and(|it| it == "md")).chain([root().join("README.md")]);
    pages.map(read_page).collect()
}

fn read_page(path: PathBuf) -> Page {
    let source = fs::read_to_string(&path).unwrap();
    let mut page = Page { path, ..Page::default() };
    // The text since the last heading or block began.
    let mut text = String::new();
    for (event, range) in Parser::new_ext(&source, Options::ENABLE_TABLES).into_offset_iter() {
        match event {
            Event::Start(Tag::CodeBlock(kind)) => {
                let info = if let CodeBlockKind::Fenced(info) = &kind { &**info } else { "" };
                let mut words = info.split_whitespace().map(String::from);
                let place = format!("{}:{}", page.path.display(), source[..range.start].lines().count() + 1);
                let language = words.next().unwrap_or_default();
                page.blocks.push(Block { place, language, name: words.next(), text: String::new() });
                text.clear();
            }
            Event::End(TagEnd::CodeBlock) => page.blocks.last_mut().unwrap().text = text.clone(),
            Event::Start(Tag::Heading { .. }) => text.clear(),
            Event::End(TagEnd::Heading(_)) => {
                let kept = text.to_lowercase().replace(|it: char| !it.is_alphanumeric() && !" -_".contains(it), "");
                page.anchors.push(kept.replace(' ', "-"));
            }
            Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) => {
                page.links.push(dest_url.into_string())
            }
            Event::Text(more) => text += &more,
            Event::Code(code) => {
                text += &code;
                page.spans.push(code.into_string());
            }
            _ => {}
        }
    }
    page
}

/// Whether it succeeded, and both streams together.
fn plumb(folder: &Path, arguments: &[&str]) -> (bool, String) {
    let output = Command::new(env!("CARGO_BIN_EXE_plumb")).current_dir(folder).args(arguments).output().unwrap();
    (output.status.success(), String::from_utf8([output.stdout, output.stderr].concat()).unwrap())
}

fn report(faults: Vec<String>) {
    assert!(faults.is_empty(), "\n{}", faults.join("\n"));
}

impl Block {
    fn save(&self, folder: &Path) -> String {
        let is_test = self.text.lines().any(|line| line.trim_start().starts_with("test("));
        let unnamed = format!("example.{}{}", if is_test { "test." } else { "" }, self.language);
        let name = self.name.clone().unwrap_or(unnamed);
        fs::create_dir_all(folder.join(&name).parent().unwrap()).unwrap();
        fs::write(folder.join(&name), &self.text).unwrap();
        name
    }

    fn try_file(&self, folder: &Path) -> Result<(), String> {
        let file = self.save(folder);
        let (_, said) = plumb(folder, &["check", &file]);
        let (is_fine, said) = match () {
            _ if !said.contains(" 0 errors, 0 warnings") => (false, said),
            _ if file.ends_with(".test.lua") => plumb(folder, &["test", &file]),
            _ if file.ends_with(".ron") => plumb(folder, &["run", &file, "--ticks", "120"]),
            _ => (true, said),
        };
        if is_fine { Ok(()) } else { Err(said) }
    }

    fn try_console(&self, folder: &Path) -> Result<(), String> {
        let mut said = String::new();
        for line in self.text.lines() {
            match line.strip_prefix("$ plumb ") {
                Some(command) => said = plumb(folder, &command.split(' ').collect::<Vec<_>>()).1,
                None if said.lines().any(|own| own.trim() == line.trim()) => {}
                None => return Err(format!("`{line}` is not in\n{said}")),
            }
        }
        Ok(())
    }
}

#[test]
fn every_example_works() {
    let (mut faults, mut tried) = (Vec::new(), 0);
    for page in pages() {
        // The tutorial's reader has a new project. Any other page's has the tour and the examples.
        let place = tempfile::tempdir().unwrap();
        let folder = place.path();
        assert!(
            plumb(folder, if page.path.ends_with("tutorial.md") { &["new", "."] } else { &["new", ".", "--tour"] }).0
        );
        // An example may name a file that the page shows further down. Of a file's versions, the first is left.
        for block in page.blocks.iter().rev().filter(|block| block.name.is_some()) {
            drop(block.save(folder));
        }
        for block in &page.blocks {
            let result = match block.language.as_str() {
                "ron" | "lua" => block.try_file(folder),
                "console" => block.try_console(folder),
                _ => continue,
            };
            tried += 1;
            faults.extend(result.err().map(|said| format!("{}:\n{said}", block.place)));
        }
    }
    assert!(tried > 0);
    report(faults);
}

#[test]
fn every_command_and_flag_that_is_shown_exists() {
    let mut faults = Vec::new();
    for page in pages() {
        let lines =
            page.blocks.iter().flat_map(|block| block.text.lines()).chain(page.spans.iter().map(String::as_str));
        for line in lines.filter_map(|line| line.trim_start_matches("$ ").strip_prefix("plumb ")) {
            let command = line.split(' ').take(1).filter(|word| !word.starts_with('-') && *word != "help");
            let (exists, help) = plumb(root(), &["help"].into_iter().chain(command).collect::<Vec<_>>());
            let is_known = |flag: &str| help.split_whitespace().any(|word| word == flag);
            if !exists || !line.split([' ', '=']).filter(|word| word.starts_with("--")).all(is_known) {
                faults.push(format!("{}: plumb {line}", page.path.display()));
            }
        }
    }
    report(faults);
}

#[test]
fn every_link_leads_somewhere() {
    let mut faults = Vec::new();
    for page in pages() {
        for link in page.links.iter().filter(|link| !link.contains("://")) {
            let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
            let target = if file.is_empty() { page.path.clone() } else { page.path.with_file_name(file) };
            if !target.exists() || !(anchor.is_empty() || read_page(target).anchors.iter().any(|it| it == anchor)) {
                faults.push(format!("{}: {link}", page.path.display()));
            }
        }
    }
    report(faults);
}

#[test]
fn the_readme_lists_every_page() {
    let mut pages = pages();
    let readme = pages.pop().unwrap();
    let names = pages.iter().map(|page| format!("docs/{}", page.path.file_name().unwrap().display()));
    report(names.filter(|name| !readme.links.contains(name)).collect());
}
