//! Options that several commands share.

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

// The value of `--lang`.
#[derive(Clone, Copy, ValueEnum)]
pub enum Lang {
    #[value(aliases = ["english", "en-US", "en_US", "en_US.UTF-8", "en-GB", "en_GB"])]
    En,
    #[value(aliases = ["chinese", "cn", "zh-CN", "zh_CN", "zh_CN.UTF-8", "zh-Hans", "中文"])]
    Zh,
}

impl From<Lang> for Language {
    fn from(lang: Lang) -> Self {
        match lang {
            Lang::En => Self::English,
            Lang::Zh => Self::Chinese,
        }
    }
}
