//! What kind of file this is, by the conventions that most projects follow.

use crate::words::words;

/// How a text is cut into passages.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    /// At its definitions.
    Code,
    /// At its headings.
    Prose,
    /// At its headings too. The text was extracted from a PDF, an Office file or the like.
    Document,
    /// By size alone.
    Data,
}

/// What a file is for. Most queries are after the project's own source.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Role {
    Source,
    Test,
    /// Also benchmarks and tutorials.
    Example,
    /// Generated, copied from another project, or kept only for old callers.
    Secondary,
}

impl Format {
    /// The format of the text file at `path`.
    #[rustfmt::skip]
    pub fn of(path: &str) -> Self {
        let (stem, extension) = split_file_name(path);
        match &*extension.to_ascii_lowercase() {
            "txt" if stem == "CMakeLists" => Self::Code,
            "md" | "markdown" | "mdx" | "rst" | "txt" | "text" | "adoc" | "asciidoc" | "org" | "tex" | "pod"
            | "rdoc" => Self::Prose,
            "json" | "jsonl" | "yaml" | "yml" | "toml" | "ini" | "cfg" | "conf" | "xml" | "html" | "htm" | "svg"
            | "css" | "csv" | "tsv" | "log" | "lock" | "sum" | "map" | "po" | "pot" | "snap" | "properties" | "csproj"
            | "resx" | "plist" | "diff" | "patch" | "dat" => Self::Data,
            // Such as `README` and `CHANGES`.
            "" if !stem.contains(char::is_lowercase) => Self::Prose,
            "" if stem.eq_ignore_ascii_case("changelog") => Self::Prose,
            "" if stem.starts_with('.') => Self::Data,
            _ => Self::Code,
        }
    }
}

impl Role {
    pub fn of(path: &str) -> Self {
        let (stem, extension) = split_file_name(path);
        let (folders, _) = split_folder(path);

        for folder in without_package(folders).split('/') {
            // Such as `__tests__` and `Shop.Tests`.
            let last_word = words(folder)
                .last()
                .unwrap_or_default()
                .to_ascii_lowercase();
            if let Some(role) = Self::of_folder(&last_word) {
                return role;
            }
        }

        let is_test_word = |word: Option<&str>| {
            word.is_some_and(|word| {
                matches!(
                    &*word.to_ascii_lowercase(),
                    "test" | "tests" | "spec" | "conftest"
                )
            })
        };
        let is_spec_alone = stem.eq_ignore_ascii_case("spec");
        let is_named_test =
            stem.starts_with("test_") || is_test_word(words(stem).last()) && !is_spec_alone;
        // Outside a folder of tests, `test.yaml` or `tests.md` tells how they are run.
        if is_named_test && Format::of(path) == Format::Code {
            Self::Test
        } else if stem.ends_with(".min")
            || stem.ends_with("-lock")
            || matches!(extension, "lock" | "map")
        {
            Self::Secondary
        } else {
            Self::Source
        }
    }

    #[rustfmt::skip]
    fn of_folder(word: &str) -> Option<Self> {
        match word {
            "test" | "tests" | "spec" | "specs" | "testdata" | "selftests" | "fixtures" | "mocks" | "e2e" => {
                Some(Self::Test)
            }
            "example" | "examples" | "sample" | "samples" | "demo" | "demos" | "bench" | "benches" | "benchmark"
            | "benchmarks" | "tutorial" | "tutorials" => Some(Self::Example),
            "vendor" | "vendored" | "party" | "thirdparty" | "deps" | "dist" | "generated" | "deprecated" | "legacy"
            | "compat" => Some(Self::Secondary),
            _ => None,
        }
    }

    /// The role that a query asks for by having `word`, which is in lower case.
    pub fn asked_for_by(word: &str) -> Option<Self> {
        match word {
            "test" | "tests" | "tested" | "spec" | "specs" | "fixture" | "fixtures" => {
                Some(Self::Test)
            }
            "example" | "examples" | "sample" | "demo" | "benchmark" | "benchmarks"
            | "tutorial" => Some(Self::Example),
            "vendor" | "vendored" | "generated" | "deprecated" | "legacy" | "compat" => {
                Some(Self::Secondary)
            }
            _ => None,
        }
    }
}

/// Whether the file at `path` seems to be a project's own: no test, no example, and no copy from elsewhere.
pub fn is_own_source(path: &str) -> bool {
    Role::of(path) == Role::Source
}

/// Whether `path` is in a top folder for what surrounds a product. Further down, these names may be its own parts.
pub(crate) fn is_peripheral(path: &str) -> bool {
    let folders = [
        "doc", "docs", "site", "website", "scripts", "tools", "build", "contrib", "extras",
    ];
    path.split_once('/')
        .is_some_and(|(top, _)| folders.contains(&top))
}

/// The folders of a package in Java and its kin are named for a domain, such as `com/example/demo`, and tell no role.
fn without_package(folders: &str) -> &str {
    let starts = [
        "main/java/",
        "main/kotlin/",
        "main/scala/",
        "com/example",
        "org/example",
    ];
    let start = starts.iter().filter_map(|it| folders.find(it)).min();
    &folders[..start.unwrap_or(folders.len())]
}

/// The last name of `path`, as its stem and its extension.
pub(crate) fn split_file_name(path: &str) -> (&str, &str) {
    let (_, name) = split_folder(path);
    let split = name.rsplit_once('.').filter(|(stem, _)| !stem.is_empty());
    split.unwrap_or((name, ""))
}

/// The folder of `path`, and its last name.
pub(crate) fn split_folder(path: &str) -> (&str, &str) {
    path.rsplit_once('/').unwrap_or(("", path))
}

pub(crate) fn without_extension(path: &str) -> &str {
    match split_file_name(path) {
        (_, "") => path,
        (_, extension) => &path[..path.len() - extension.len() - 1],
    }
}

/// `path` as code refers to it: without its extension, and without a last name such as `index` or `__init__`.
pub(crate) fn module_path(path: &str) -> &str {
    let path = without_extension(path);
    match path.rsplit_once('/') {
        Some((folder, "index" | "mod" | "init" | "__init__")) => folder,
        _ => path,
    }
}

/// Whether the text begins by saying that a program wrote it.
pub(crate) fn is_generated(text: &str) -> bool {
    let head = text[..text.floor_char_boundary(500)].to_ascii_lowercase();
    let marks = [
        "do not edit",
        "@generated",
        "auto-generated",
        "autogenerated",
        "automatically generated",
    ];
    marks.iter().any(|mark| head.contains(mark))
}

/// `line` is trimmed.
pub(crate) fn is_import(line: &str) -> bool {
    let starts = [
        "import ", "from ", "use ", "pub use ", "using ", "#include", "require", "export {",
        "export *",
    ];
    starts.iter().any(|start| line.starts_with(start))
}
