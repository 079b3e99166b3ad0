//! Tests that text from a log can't change the meaning of a command or a statement that a fix suggests.

use regex::Regex;
use yarndiag::verdict::Language;

use crate::common;
use crate::common::story::paste;

/// The placeholders whose values are parsed, counted or fixed, and so hold no text from a log.
const SAFE: [&str; 6] =
    ["application", "larger_heap", "process_phase", "slots_allowed", "slots_each", "slots_usable"];

/// Finds the placeholders that have no filter although they are part of an option, a setting, a command or a
/// statement.
fn unquoted(text: &str) -> Vec<String> {
    let places = [
        r"(?:^|\s)--?[A-Za-z][\w.-]*[= ]?[^\s{]*§",
        r"=[^\s{]*§",
        r"§\S*=",
        r"\b(?:hdfs|hadoop|yarn|mapred|flink|kinit|klist|grep|ls|curl|chmod|chown|ssh|pip|[\w-]+\.sh|spark-submit)(?: [a-z-]{3,}){0,2} §",
        r"\b(?:TABLE|FROM|INTO|ON|TO|SET|USE|DESCRIBE|GRANT|COLUMN|JAR|DATABASE) ['`]?§",
        r"'§' ?=|= ?'§'",
    ];
    let found = places.into_iter().flat_map(|place| {
        let regex = Regex::new(&place.replace('§', r"\{([a-z_]+)(?::dotted)?(?:\|[^}]*)?\}")).unwrap();
        regex.captures_iter(text).map(|found| found.extract::<1>().1[0].to_owned()).collect::<Vec<_>>()
    });
    found.filter(|name| !SAFE.contains(&name.as_str())).collect()
}

#[test]
fn no_fix_puts_a_bare_capture_into_a_command() {
    for text in
        ["Run hdfs dfs -ls {path}.", "Add -D{key|K}=1", "Set a.b={c}", "Run MSCK REPAIR TABLE {table}"]
    {
        assert!(!unquoted(text).is_empty(), "{text}");
    }
    let texts = common::pattern_texts();
    let placed: Vec<_> =
        texts.iter().filter(|text| text.contains('{') && !unquoted(text).is_empty()).collect();
    assert!(texts.len() > 1000 && placed.is_empty(), "these need `:shell` or `:sql`: {placed:#?}");
}

#[test]
fn a_path_is_one_word_in_either_language() {
    let path = "/in/a`id`$HOME|b&c";
    let mut verdict = paste(&format!(
        "Exception in thread \"main\" org.apache.hadoop.hdfs.CannotObtainBlockLengthException: \
         Cannot obtain block length for LocatedBlock{{BP-1:blk_1_2}} of {path}\n"
    ));
    for language in [Language::English, Language::Chinese] {
        verdict.translate(language, &common::LIBRARY);
        let fix = &verdict.root_cause.as_ref().unwrap().fixes[1].text;
        assert!(fix.contains("-path '/in/a`id`$HOME|b&c'"), "{fix}");
        assert_eq!(fix.is_ascii(), language == Language::English);
    }
}
