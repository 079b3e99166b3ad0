//! Options that several commands share.

use std::sync::LazyLock;

use clap::builder::PossibleValue;
use clap::{Args, ValueEnum};
use yarndiag::verdict::Language;

/// `--format` and `--json`. `F` lists a command's formats, which must include `text` and `json`.
#[derive(Args)]
pub struct FormatOptions<F: ValueEnum + Send + Sync + 'static> {
    /// The output format
    #[arg(long, value_enum, ignore_case = true, conflicts_with = "json")]
    #[arg(default_value = "text", default_value_if("json", "true", "json"))]
    pub format: F,
    /// Short for --format json
    #[arg(long)]
    json: bool,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum TextOrJson {
    Text,
    Json,
}

/// The value of `--lang`: one of the library's languages.
#[derive(Clone, Copy)]
pub struct Lang(Language);

impl ValueEnum for Lang {
    fn value_variants<'a>() -> &'a [Self] {
        static ALL: LazyLock<Vec<Lang>> = LazyLock::new(|| Language::all().map(Lang).collect());
        &ALL
    }

    fn to_possible_value(&self) -> Option<PossibleValue> {
        Some(PossibleValue::new(self.0.code()).aliases(self.0.aliases()))
    }
}

impl From<Lang> for Language {
    fn from(lang: Lang) -> Self {
        lang.0
    }
}
