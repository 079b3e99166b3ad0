//! The data that a message quotes. It is replaced even if it is made of stock words.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use super::vocabulary::names_nobody;
use super::{Piece, PieceKind, regex};
use crate::privacy::stock;
use crate::text::words::{is_among, parts_of_name};

/// What follows these in quotes is the name of something of the user's.
const OWNED: &str = "account alias bucket catalog collection column columns container database dataset db entry field \
    fields group index instance login namespace object principal project relation role schema stream subject table \
    tables topic topics user view";
/// What follows these in quotes is code or a setting, which is judged word by word.
const CODE: &str = "argument class codec command encoding encountered executable expected expecting factory format \
    function identifier keyword method mode operation operator option options parameter permission privilege program \
    property protocol scheme thread type";
/// These say more as they are, even in quotes.
const TERMS: &str = "and or not avro bigint binary bool boolean byte bytes connector csv date datetime decimal dict double file \
    filesystem flink float gzip hadoop hbase hdfs hive int integer java jdbc json kafka kerberos list long main \
    nan numpy object orc pandas parquet python s3a snappy spark str string timestamp tuple utf maxmemory varchar yarn";
/// A quotation of so many stock words is a message or a statement.
const MIN_SENTENCE: usize = 3;
/// How far before a quotation the word for it is looked for.
const MAX_LABEL: usize = 40;

/// Wordings that give data without quotes. `name` is the name of a table or the like.
const WORDINGS: &[&str] = &[
    r"(?i:(?:tenant|client|subscription|app|application|user|customer|account|oid|directory|principal|microsoftonline\.com)s?[ _]?(?:id)?)\W{1,3}(?<name>[0-9a-f]{8}-[0-9a-f-]{27}|[0-9a-f]{32})",
    r#""(?<name>\w+(?:"\."\w+)+)""#,
    r"\)=\((?<value>[^\n]*?)\)(?: |\.|$)",
    r"(?:[Ff]ailing row contains|duplicate key value is|\bVALUES|\bvalues) ?\((?<value>[^\n]*)",
    r"(?i:\b(?:(?:first|last|full|given|family|display|real|nick|customer|sur)[_ ]?name|city|street|country|e?mail|phone|mobile|dob|born|birth\w*|gender|salary|company|employer|cn|ou|dc|sn))[=:] ?(?<value>[^,;=)\]}\n'\x22]+?)(?: \w+=|[,;)\]}\n'\x22]|$)",
    r"[(\[{ ,]name=(?<value>[A-Z][a-z]+(?: [A-Z][a-z]+)*)\b",
    r"(?i:\b(?:table|topic|database|db|schema|index|bucket|namespace|collection|dataset|group)s?(?:[._ ]?(?:name|id))?)(?:=|: ?\[| ?\[)(?<name>[\w.:-]*\w(?:, ?[\w.-]*\w)*)(?:$|[^=\w])",
    r"(?i:\b(?:table|topic|database|schema|view|bucket|namespace|collection|dataset|column|container|group|from|into|join)s?(?: not found)?):? (?<name>[A-Za-z][a-z0-9]*(?:_[a-z0-9]+)+)\b",
    r"(?i:\b(?:table|topic|database|view|bucket|group|partition)s?(?: not found)?):? (?<name>[a-z]\w*(?:[.:-]\w+)+)",
    r"(?:(?i:table|view|database|topic) not found:?|(?:TableNotFound|NoSuchTable|NamespaceNotFound)Exception:) (?<name>[a-z][\w.:]*\w)(?:$|[;,])",
];

pub(super) fn find(text: &str) -> Vec<Piece> {
    static REGEXES: LazyLock<Vec<Regex>> =
        LazyLock::new(|| WORDINGS.iter().map(|wording| regex(wording)).collect());
    let mut spans = Vec::new();
    for found in REGEXES.iter().flat_map(|regex| regex.captures_iter(text)) {
        for (group, kind) in [("name", PieceKind::Name), ("value", PieceKind::Value)] {
            spans.extend(found.name(group).into_iter().flat_map(|group| pieces(text, group.range(), kind)));
        }
    }
    in_quotes(text, 0..text.len(), &mut spans);
    spans
}

fn in_quotes(text: &str, within: Range<usize>, spans: &mut Vec<Piece>) {
    let mut at = within.start;
    while let Some(inside) = quotation(&text[..within.end], at) {
        at = text.ceil_char_boundary(within.end.min(inside.end + 1));
        let label = &text[text.floor_char_boundary(inside.start.saturating_sub(MAX_LABEL))..inside.start];
        let label = parts_of_name(label).filter(|word| !is_among("found name named not of the", word)).last();
        match kind_of(label.unwrap_or_default(), text[inside.clone()].trim_end_matches('\\'), &text[at..]) {
            Some(kind) => spans.extend(pieces(text, inside, kind)),
            // It can't hold its own kind of quote, so this ends after a few rounds.
            None => in_quotes(text, inside, spans),
        }
    }
}

/// The inside of the next quotation. One that is not closed was cut.
fn quotation(text: &str, from: usize) -> Option<Range<usize>> {
    let (start, closer) = text[from..].char_indices().find_map(|(at, opener)| {
        let closer =
            [('\'', '\''), ('"', '"'), ('`', '`'), ('“', '”'), ('‘', '’'), ('「', '」'), ('【', '】')];
        let closer = closer.into_iter().find(|pair| pair.0 == opener)?.1;
        // An apostrophe follows a word, but Python and SQL put a letter before some strings.
        let word = text[..from + at].bytes().rev().take(2).take_while(u8::is_ascii_alphanumeric).count();
        let is_prefixed = word == 1 && text[..from + at].ends_with(['b', 'u', 'r', 'f', 'N']);
        (opener != '\'' || word == 0 || is_prefixed).then_some((from + at + opener.len_utf8(), closer))
    })?;
    let is_apostrophe = |at: usize| {
        closer == '\''
            && text[..at].ends_with(char::is_alphabetic)
            && text[at + 1..].starts_with(char::is_alphabetic)
    };
    let mut ends = text[start..].match_indices(closer).map(|(at, _)| start + at);
    Some(start..ends.find(|&at| !is_apostrophe(at)).unwrap_or(text.len()))
}

/// What a quotation is, or `None` if its words are to be judged one by one.
fn kind_of(label: &str, inside: &str, after: &str) -> Option<PieceKind> {
    static SETTING: LazyLock<Regex> = LazyLock::new(|| {
        regex(
            r"^(?:-?[0-9]{1,3}|[0-9.]+ ?[a-zA-Z]{1,3}|--?[A-Za-z]\S*|<[a-z ]+>|utf-[0-9]+|[a-z]+_[0-9e][0-9_mr]{10,}|[yMdHhmsS:/ .-]{6,}|\W*)$",
        )
    });
    let is_key = after.trim_start_matches(' ').starts_with([':', '=']) && !is_among(OWNED, label);
    let parts: Vec<_> = parts_of_name(inside).collect();
    let is_word = |part: &&&str| part.starts_with(char::is_alphabetic);
    let is_code = !inside.contains(' ')
        && (parts.iter().filter(is_word).count() > 1 || !inside.contains(char::is_lowercase))
        && parts.first().is_some_and(|first| is_word(&first))
        && parts.iter().all(|part| stock::is_word_or_number(part));
    let is_class_or_key = inside.rsplit_once('.').is_some_and(|(package, name)| {
        let is_key = package.matches('.').count() > 1 && !is_among(OWNED, label);
        package.contains('.')
            && !inside.contains([' ', '@'])
            && (is_key || name.starts_with(char::is_uppercase))
    });
    let is_prose = |word: &&str| stock::is_word(word) && !parts_of_name(word).any(is_capitalised);
    let is_sentence = inside.split([' ', ':', '(', ')']).filter(is_prose).count() >= MIN_SENTENCE
        || [" -> ", "Source: ", "Sink: "].iter().any(|operator| inside.contains(operator));
    let has_more_quotes = inside.contains(['"', '`']) || inside.matches('\'').count() > 1;
    let is_path = inside.starts_with(['/', '.']) || inside.contains(":/");
    if is_sentence
        || has_more_quotes
        || is_path
        || is_class_or_key
        || names_nobody(inside)
        || SETTING.is_match(inside)
    {
        None
    } else if is_among(OWNED, label) && !is_among("entry object", label) {
        Some(PieceKind::Name)
    } else if is_among(CODE, label)
        || is_among(TERMS, inside.trim_end_matches(char::is_numeric))
        || (is_key && !inside.contains(' '))
    {
        None
    } else {
        (!is_code || is_among(OWNED, label)).then_some(PieceKind::Value)
    }
}

fn is_capitalised(word: &str) -> bool {
    word.starts_with(char::is_uppercase) && word.contains(char::is_lowercase)
}

/// The names or the words in it. Punctuation stays, and a number keeps its length, since the form of a value
/// is often why it failed.
pub(super) fn pieces(text: &str, range: Range<usize>, kind: PieceKind) -> Vec<Piece> {
    static NAME: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"\w+(?:[ -]\w+)*").expect("a valid regex"));
    static VALUE: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"\\[a-z]|\w*[\w&&\D]\w*(?:[ -]\w*[\w&&\D]\w*)*|\d+").expect("a valid regex")
    });
    let pieces = if kind == PieceKind::Name { &NAME } else { &VALUE }.find_iter(&text[range.clone()]);
    let pieces = pieces.filter(|piece| !piece.as_str().starts_with('\\') && !names_nobody(piece.as_str()));
    let span = |piece: regex::Match| {
        let kind = if piece.as_str().contains(char::is_alphabetic) { kind } else { PieceKind::Digits };
        (range.start + piece.start()..range.start + piece.end(), kind)
    };
    pieces.map(span).collect()
}
