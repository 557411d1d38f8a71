//! Writing a file that a flag names. It replaces only earlier output of its own kind, and only with a whole new file.

mod replace;

pub use replace::{Access, Replacement, replace};

use crate::diagnostic::Problem;
use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

/// How much of a file is read to tell what it is.
const HEAD_BYTES: u64 = 256;

/// A kind of file that Plumb writes.
#[derive(Clone, Copy)]
pub struct Format {
    /// With its article: "a recording".
    pub noun: &'static str,
    /// A name to suggest.
    pub example: &'static str,
    /// Whether the file at this path, which starts with these bytes, may be replaced. The path is where any link leads.
    pub is_earlier: fn(&Path, &[u8]) -> bool,
    pub access: Access,
}

impl Format {
    pub const JUNIT: Self = Self::new("a test report", "results.xml", |_, head| {
        head.starts_with(b"<") && String::from_utf8_lossy(head).contains("<testsuite")
    });
    pub const RECORDING: Self = Self::new("a recording", "run.replay", |_, head| {
        const HEADING: &[u8] = b"PlumbRecording(";
        head.starts_with(HEADING) || HEADING.starts_with(head)
    });
    /// A texture is a picture too, so see [`Output::spare`].
    pub const PICTURE: Self = Self::new("a picture", "picture.png", |_, head| head.starts_with(b"\x89PNG"));
    /// A test is its owner's as soon as it is written, so none is ever replaced.
    pub const TEST: Self = Self::new("Plumb's to replace", "route.test.lua", |_, _| false);

    pub const fn new(noun: &'static str, example: &'static str, is_earlier: fn(&Path, &[u8]) -> bool) -> Self {
        Self { noun, example, is_earlier, access: Access::Shared }
    }
}

pub fn cannot_write(path: impl AsRef<Path>, error: &io::Error) -> Problem {
    let message = format!("cannot write `{}`: {error}", path.as_ref().display());
    Problem::new(message, "check the folder, its permissions and the free space")
}

/// Writes a new file, and any folders that it needs. It refuses to replace one.
pub fn create_file(path: &str, bytes: &[u8]) -> Result<(), Problem> {
    let create = || {
        fs::create_dir_all(Path::new(path).parent().unwrap_or(Path::new("")))?;
        let mut file = File::create_new(path)?;
        file.write_all(bytes).and_then(|()| file.sync_all())
    };
    create().map_err(|error| cannot_write(path, &error))
}

/// A place where output may go. Claim it before long work, so that a slip is reported at once.
pub struct Output {
    path: PathBuf,
    format: Format,
}

impl Output {
    /// Refuses a path that holds anything else. Nothing on the disk changes.
    pub fn claim(path: impl Into<PathBuf>, format: Format) -> Result<Self, Problem> {
        let output = Self { path: path.into(), format };
        output.target().map(|_| output)
    }

    /// Refuses a path that leads to one of `inputs`, such as the files that a level has read.
    pub fn spare(&self, inputs: impl IntoIterator<Item = impl AsRef<Path>>) -> Result<(), Problem> {
        let Ok(real) = fs::canonicalize(&self.path) else { return Ok(()) };
        if inputs.into_iter().any(|input| fs::canonicalize(input).is_ok_and(|it| it == real)) {
            return Err(self.refuse("is one of the game's own files"));
        }
        Ok(())
    }

    pub fn write(&self, bytes: &[u8]) -> Result<(), Problem> {
        self.write_with(|file| file.write_all(bytes)).map(drop)
    }

    /// The file takes its place, and any folders are made, only once `fill` has succeeded. It comes back open for
    /// reading and writing, for output that goes on growing.
    pub fn write_with(&self, fill: impl FnOnce(&mut File) -> io::Result<()>) -> Result<File, Problem> {
        let written = match self.target()? {
            Some(real) => Replacement::prepare(&real, self.format.access, fill).and_then(Replacement::commit),
            None => File::options().append(true).open(&self.path).and_then(|mut it| fill(&mut it).map(|()| it)),
        };
        written.map_err(|error| self.cannot_write(&error))
    }

    pub fn cannot_write(&self, error: &io::Error) -> Problem {
        cannot_write(&self.path, error)
    }

    fn refuse(&self, reason: &str) -> Problem {
        let hint = format!("it was left as it is: choose a new name, such as `{}`", self.format.example);
        Problem::new(format!("`{}` {reason}", self.path.display()), hint)
    }

    /// The file to make or replace. `None` for a device or a pipe, which is written to as it stands.
    fn target(&self) -> Result<Option<PathBuf>, Problem> {
        let metadata = match fs::metadata(&self.path) {
            Ok(metadata) => metadata,
            Err(error) if error.kind() == io::ErrorKind::NotFound => return self.new_target(),
            Err(error) => return Err(self.cannot_write(&error)),
        };
        if metadata.is_dir() {
            return Err(self.refuse("is a folder"));
        }
        // The shell may have led these to a file, which it has already emptied or means to add to.
        let is_stream = ["/dev/stdout", "/dev/stderr", "/dev/fd"].iter().any(|it| self.path.starts_with(it));
        if is_stream || !metadata.is_file() {
            return Ok(None);
        }
        let mut head = Vec::new();
        let read = File::open(&self.path).and_then(|file| file.take(HEAD_BYTES).read_to_end(&mut head));
        let real = read.and_then(|_| fs::canonicalize(&self.path)).map_err(|error| self.cannot_write(&error))?;
        if !head.is_empty() && !(self.format.is_earlier)(&real, &head) {
            return Err(self.refuse(&format!("exists, and is not {}", self.format.noun)));
        }
        if metadata.permissions().readonly() {
            return Err(self.refuse("is read-only"));
        }
        Ok(Some(real))
    }

    /// A path such as `new/../main.ron` leads nowhere yet, and to a level once its folder is made.
    fn new_target(&self) -> Result<Option<PathBuf>, Problem> {
        let missing = self.path.ancestors().take_while(|it| !it.as_os_str().is_empty() && !it.exists());
        if self.path.file_name().is_none() || missing.into_iter().any(|it| it.ends_with("..")) {
            return Err(self.refuse("is in a folder that does not exist"));
        }
        Ok(Some(self.path.clone()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const FORMATS: [Format; 4] = [Format::JUNIT, Format::RECORDING, Format::PICTURE, Format::TEST];

    #[test]
    fn no_format_replaces_a_designers_file_by_any_path() {
        let folder = tempfile::tempdir().unwrap();
        let files = [
            ("a.ron", "Level()"),
            ("a.lua", "return {}"),
            ("a.test.lua", "test()"),
            ("a.obj", "v 0 0 0"),
            ("a", "()"),
            ("talk.xml", "<talk/>"),
        ];
        for (name, text) in files {
            fs::write(folder.path().join(name), text).unwrap();
            #[cfg_attr(not(unix), expect(unused_mut, reason = "only there are links tried too"))]
            let mut paths = vec![folder.path().join(name), folder.path().join("new/..").join(name)];
            #[cfg(unix)]
            {
                paths.push(folder.path().join(format!("{name}.xml")));
                std::os::unix::fs::symlink(name, &paths[2]).unwrap();
            }
            for (path, format) in paths.iter().flat_map(|path| FORMATS.map(|format| (path, format))) {
                assert!(Output::claim(path, format).is_err(), "{path:?} as {}", format.noun);
            }
        }
    }

    #[test]
    fn earlier_output_is_replaced_whole_or_not_at_all() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("runs/a.replay");
        let output = Output::claim(&path, Format::RECORDING).unwrap();
        assert!(!folder.path().join("runs").exists());
        output.write(b"PlumbRecording(1)").unwrap();
        let full = output.write_with(|file| file.write_all(b"Plumb").and(Err(io::ErrorKind::StorageFull.into())));
        assert!(full.unwrap_err().message.starts_with("cannot write"));
        assert_eq!(fs::read(&path).unwrap(), b"PlumbRecording(1)");
        output.write(b"PlumbRecording(2)").unwrap();
        assert_eq!(fs::read(&path).unwrap(), b"PlumbRecording(2)");
        assert_eq!(fs::read_dir(folder.path().join("runs")).unwrap().count(), 1);
    }

    #[test]
    fn a_file_that_appears_meanwhile_or_is_an_input_is_kept() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("a.png");
        let output = Output::claim(&path, Format::PICTURE).unwrap();
        fs::write(&path, "Level()").unwrap();
        assert!(output.write(b"\x89PNG").is_err());
        assert!(output.spare([folder.path().join("./a.png")]).is_err());
        assert!(output.spare([folder.path().join("b.png")]).is_ok());
    }
}
