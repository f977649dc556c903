//! Collects what commands print and write, masks what varies, and compares the rest with a recorded file.

use std::collections::HashMap;
use std::path::Path;
use std::sync::LazyLock;
use std::{env, fs};

use regex::Regex;

use crate::harness::{HIGHLANDER, Running, Sandbox, test_data};

/// When this variable names a binary, the tests run that binary and write the expected files instead of reading them.
const RECORD_FROM: &str = "HIGHLANDER_RECORD_FROM";
/// These files hold a run's internal state, which users do not read.
const INTERNAL_FILES: [&str; 3] = ["journal.jsonl", "moves.jsonl", "exported.json"];
/// Of a longer PGN or CSV file, the expected file keeps only this many bytes and a checksum of the whole.
const KEPT_BYTES: usize = 800;

type Replacements = LazyLock<Vec<(Regex, &'static str)>>;

static BUILD_MASKS: Replacements = LazyLock::new(|| {
    compile(&[
        (r"(?s)<style>.*</style>", ""),
        (r"Highlander \d+\.\d+\.\d+", "Highlander VERSION"),
        (r#"([/\\]mock|[/\\]mock\.exe|bundled)(<br><code class="muted">sha256) \w+"#, "$1$2 HASH"),
        (r#"("sha256": )"\w+"(,\s+"id_name")"#, "${1}HASH$2"),
        (r">sha256 \w{12}<", ">sha256 HASH<"),
        (r#"("machine": )\{[^}]*\}"#, "${1}MACHINE"),
        (r"(<dt>Machine</dt><dd>)[^<]*", "${1}MACHINE"),
    ])
});

static TIME_MASKS: Replacements = LazyLock::new(|| {
    compile(&[
        // A progress line appears only if the run is slow enough.
        (r"(?m)^.* (games|evaluations)/s \|.*\n", ""),
        (r#"("((mean_move_)?seconds|core_hours|nps|started|updated)": )[\d.e":TZ-]+"#, "${1}TIME"),
        (r"([\d.]+ to )?[\d.]+ core-hours", "TIME"),
        // An engine's nodes a second follow its time a move.
        (r"( ms</td><td>)[\d.]+[kM]?<", "${1}TIME<"),
        (r#"\[(Date|Game\w+Time|GameDuration) ".*"\]"#, "[$1 TIME]"),
        (r"\b(\d+m )?\d+(\.\d+)?s\b", "TIME"),
        (r"[\d.]+ (ms\b|games/s)", "TIME"),
        (r"\d+-\d+-\d+ \d+:\d+ UTC", "TIME"),
        (r"(?m)^(Total Time:).*", "$1 TIME"),
        // The fifth column of `evaluations.csv` is in seconds.
        (r#"(?m)^(\d+,(start|offspring|best),[^,]*,("[^"]*"|[^,]*),)[^,]*"#, "${1}TIME"),
    ])
});

static HTML_TO_TEXT: Replacements = LazyLock::new(|| {
    compile(&[
        (r"(?s)<svg.*?<figcaption>", ""),
        (r"</(title|h\d|p|tr|li|div|pre|figcaption|nav|footer)>", "\n"),
        (r"( *<[^>]*> *)+", " "),
        (r"\s*\n\s*", "\n"),
    ])
});

/// Leaves one line for each key of the outermost object.
static JSON_TO_SHORT_FORM: Replacements = LazyLock::new(|| compile(&[(r"\n {4,}|\n  ([\]}])", " $1")]));

/// The expected files are those of Linux. Other systems have their own paths, quotes, and last digits of logarithms,
/// and with those their own checksums of pages and of JSON.
static SYSTEM_MASKS: Replacements = LazyLock::new(|| {
    compile(&[
        (r"\\+", "/"),
        (r"'|&quot;|\.exe\b|\$\(mktemp -d |-XXXXXX\)|-\$\(Get-Random\)", ""),
        (r"(\.\d{8})\d+", "$1"),
        (r"(?m)^(--- .*\.html\n(?s:.*?)|\}\n)\[\d+ bytes with CRC-32 \w+\]$", "$1"),
    ])
});

fn compile(replacements: &[(&str, &'static str)]) -> Vec<(Regex, &'static str)> {
    replacements.iter().map(|&(pattern, replacement)| (Regex::new(pattern).unwrap(), replacement)).collect()
}

fn replace(replacements: &Replacements, text: String) -> String {
    replacements.iter().fold(text, |text, (pattern, replacement)| pattern.replace_all(&text, *replacement).into_owned())
}

pub struct Transcript {
    pub sandbox: Sandbox,
    masks_times: bool,
    /// The text that is compared.
    abridged: String,
    /// The text with every file in full, which shows what lies behind a changed checksum.
    full: String,
    /// The name under which each content was first added.
    seen: HashMap<String, String>,
}

impl Transcript {
    /// The sandbox holds the files of `tests/pinned/inputs`, and the binary under each of its three names.
    pub fn new() -> Self {
        let sandbox = Sandbox::new();
        for input in fs::read_dir(test_data("pinned/inputs")).unwrap().map(Result::unwrap) {
            let name = input.file_name().into_string().unwrap();
            match name.contains('.') {
                true => sandbox.write(&name, fs::read(input.path()).unwrap()),
                false => sandbox.link_program(&input.path(), &name),
            }
        }
        let binary = dunce::canonicalize(env::var_os(RECORD_FROM).unwrap_or(HIGHLANDER.into())).unwrap();
        for name in ["highlander", "fastchess", "cutechess-cli"] {
            sandbox.link_program(&binary, name);
        }
        Self { sandbox, masks_times: true, abridged: String::new(), full: String::new(), seen: HashMap::new() }
    }

    /// Times need no mask while the commands only read them from stored games.
    pub fn mask_times(&mut self, masks_times: bool) -> &mut Self {
        self.masks_times = masks_times;
        self
    }

    /// Runs a command line, the program's name included, and adds its exit status and output.
    pub fn run(&mut self, line: &str) -> &mut Self {
        let (program, arguments) = line.split_once(' ').unwrap();
        let finished = Running::of(&mut self.sandbox.command(self.sandbox.path(program), arguments)).wait();
        let status = finished.code.map_or("none".to_owned(), |code| code.to_string());
        let heading = format!("$ {line}\nexit status: {status}\n");
        self.abridged += &heading;
        self.full += &heading;
        self.add("stdout", finished.stdout).add("stderr", finished.stderr)
    }

    /// Adds a file, or every file in a folder.
    pub fn files(&mut self, path: &str) -> &mut Self {
        if !self.sandbox.path(path).is_dir() {
            return self.add(path, self.sandbox.read(path));
        }
        let entries = fs::read_dir(self.sandbox.path(path)).unwrap();
        let mut names: Vec<_> = entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
        names.retain(|name| !INTERNAL_FILES.contains(&name.as_str()));
        names.sort();
        names.iter().fold(self, |transcript, name| transcript.files(&format!("{path}/{name}")))
    }

    pub fn add(&mut self, name: &str, content: String) -> &mut Self {
        let content = self.masked(content);
        let checksum = format!("[{} bytes with CRC-32 {:08x}]\n", content.len(), crc32fast::hash(content.as_bytes()));
        let shown = match self.seen.get(&content) {
            Some(earlier) if content.len() > 200 => format!("[the same as {earlier} above]\n"),
            _ if name.ends_with(".html") => {
                replace(&HTML_TO_TEXT, content.clone()).trim().to_owned() + "\n" + &checksum
            }
            _ if content.len() > KEPT_BYTES && (name.ends_with(".pgn") || name.ends_with(".csv")) => {
                let end = content.as_bytes()[..KEPT_BYTES].iter().rposition(|&byte| byte == b'\n').unwrap_or(0);
                format!("{}\n{checksum}", &content[..end])
            }
            _ if content.starts_with("{\n") => replace(&JSON_TO_SHORT_FORM, content.clone()) + &checksum,
            _ => content.clone(),
        };
        self.abridged += &format!("--- {name}\n{shown}");
        self.full += &format!("--- {name}\n{}", content.replace("><", ">\n<"));
        self.seen.entry(content).or_insert_with(|| name.to_owned());
        self
    }

    fn masked(&self, text: String) -> String {
        let folder = dunce::canonicalize(self.sandbox.path("")).unwrap();
        let folder = folder.to_str().unwrap();
        let text =
            replace(&BUILD_MASKS, text.replace(folder, "SANDBOX").replace(&folder.replace('\\', r"\\"), "SANDBOX"));
        if self.masks_times { replace(&TIME_MASKS, text) } else { text }
    }

    /// Compares the transcript with `tests/pinned/expected/NAME.txt`.
    #[track_caller]
    pub fn check(&self, name: &str) {
        let expected = test_data(&format!("pinned/expected/{name}.txt"));
        let save = |kind: &str, text: &str| {
            let path = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("pinned/{name}.{kind}.txt"));
            fs::create_dir_all(path.parent().unwrap()).and_then(|()| fs::write(&path, text)).unwrap();
            path
        };
        if env::var_os(RECORD_FROM).is_some() {
            save("recorded-in-full", &self.full);
            return fs::write(expected, &self.abridged).unwrap();
        }
        let [recorded, actual] = [fs::read_to_string(&expected).unwrap_or_default(), self.abridged.clone()]
            .map(|text| if cfg!(target_os = "linux") { text } else { replace(&SYSTEM_MASKS, text) });
        if recorded != actual {
            let same = recorded.lines().zip(actual.lines()).take_while(|(old, new)| old == new).count();
            let [old, new] = [&recorded, &actual].map(|text| text.lines().nth(same).unwrap_or("(the end)"));
            save("actual-in-full", &self.full);
            let (line, actual) = (same + 1, save("actual", &self.abridged));
            panic!(
                "line {line} was\n  {old}\nand is now\n  {new}\nSee: diff {} {}",
                expected.display(),
                actual.display()
            );
        }
    }
}
