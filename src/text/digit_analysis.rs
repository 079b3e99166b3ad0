//! Works out which digits of a text a regex depends on.
//!
//! Each byte of the text comes with a set of digits that may replace it. A *variant* is the text with any
//! such replacements. The regex's automaton is run over all variants at once, by letting a byte stand for
//! every digit in its set. That gives every path by which some variant could match.
//!
//! If a step on such a path accepts only some of a byte's digits, the set is narrowed to those that the step
//! treats like the real byte. All remaining variants then have the same paths, and so the same matches and
//! groups.

use std::collections::HashSet;

use regex_automata::nfa::thompson::{self, NFA, State, WhichCaptures};
use regex_automata::util::look::LookSet;
use regex_automata::util::primitives::StateID;
use regex_automata::util::syntax;

/// If a regex has more steps than this, or a text could take more, the analysis gives up and no digit may
/// change.
const MAX_STEPS: usize = 200_000;

/// A set of the hexadecimal digits `0` to `f`. They are all word characters, so replacing one with another
/// doesn't affect `\b`, `^` or `$`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Digits(u16);

impl Digits {
    pub const NONE: Self = Self(0);
    pub const DECIMAL: Self = Self(0x03ff);
    pub const HEX: Self = Self(0xffff);

    pub fn has(self, byte: u8) -> bool {
        matches!(byte, b'0'..=b'9' | b'a'..=b'f')
            && char::from(byte).to_digit(16).is_some_and(|digit| self.0 >> digit & 1 == 1)
    }
}

/// A regex's automaton without its empty transitions. State 0 is the start.
#[derive(Debug)]
pub(super) struct DigitAnalyzer {
    nfa: NFA,
    states: Vec<Transitions>,
    /// A step that accepts every byte that can begin a match. It lets most positions be skipped quickly.
    opening: Step,
}

/// The ways to leave one state.
#[derive(Debug, Default)]
struct Transitions {
    steps: Vec<Step>,
    /// The match is complete in this state if any of these sets of assertions holds.
    ends: Vec<LookSet>,
}

/// A transition that consumes one byte.
#[derive(Debug)]
struct Step {
    /// The assertions, such as `\b`, that must hold before the byte.
    looks: LookSet,
    /// The bytes that it accepts, as a bit set.
    bytes: [u128; 2],
    /// The hexadecimal digits among those bytes.
    digits: Digits,
    to: usize,
}

impl Step {
    fn accepts(&self, byte: u8) -> bool {
        self.bytes[usize::from(byte >> 7)] >> (byte & 127) & 1 == 1
    }

    /// Whether it accepts this byte, or a digit that may replace it.
    fn may_accept(&self, byte: u8, free: Digits) -> bool {
        self.accepts(byte) || self.digits.0 & free.0 != 0
    }
}

impl DigitAnalyzer {
    pub fn new(regex: &str) -> Option<Self> {
        let nfa = NFA::compiler()
            .syntax(syntax::Config::new().unicode(false).utf8(false))
            .configure(thompson::Config::new().utf8(false).which_captures(WhichCaptures::None))
            .build(regex)
            .ok()?;
        let (mut states, mut work) = (Vec::new(), 0);
        // The NFA's states that a byte leads to, and the number that each has in `states`.
        let (mut reached, mut numbers) = (vec![nfa.start_anchored()], vec![None; nfa.states().len()]);
        while let Some(&from) = reached.get(states.len()) {
            let mut transitions = Transitions::default();
            for (state, looks) in epsilon_closure(&nfa, from) {
                let ranges = match state {
                    State::ByteRange { trans } => std::slice::from_ref(trans),
                    State::Sparse(sparse) => &sparse.transitions,
                    State::Match { .. } => {
                        transitions.ends.push(looks);
                        continue;
                    }
                    State::Fail => continue,
                    _ => return None,
                };
                for ranges in ranges.chunk_by(|a, b| a.next == b.next) {
                    let to = *numbers[ranges[0].next].get_or_insert_with(|| {
                        reached.push(ranges[0].next);
                        reached.len() - 1
                    });
                    let mut step = Step { looks, bytes: [0; 2], digits: Digits::NONE, to };
                    for byte in ranges.iter().flat_map(|range| range.start..=range.end) {
                        step.bytes[usize::from(byte >> 7)] |= 1 << (byte & 127);
                    }
                    let digits = b"0123456789abcdef".iter().rev();
                    step.digits =
                        Digits(digits.fold(0, |set, &digit| set << 1 | u16::from(step.accepts(digit))));
                    transitions.steps.push(step);
                }
            }
            work += transitions.steps.len();
            if work > MAX_STEPS {
                return None;
            }
            states.push(transitions);
        }
        let mut opening = Step { looks: LookSet::empty(), bytes: [0; 2], digits: Digits::NONE, to: 0 };
        for Step { bytes, digits, .. } in &states[0].steps {
            opening.bytes = [0, 1].map(|half| opening.bytes[half] | bytes[half]);
            opening.digits.0 |= digits.0;
        }
        Some(Self { nfa, states, opening })
    }

    /// See [`super::LazyRegex::narrow`].
    pub fn narrow(&self, text: &[u8], free: &mut [Digits]) {
        let holds =
            |looks: LookSet, at| looks.is_empty() || self.nfa.look_matcher().matches_set(looks, text, at);
        let ends = |state: usize, at| self.states[state].ends.iter().any(|&looks| holds(looks, at));

        // The forward pass collects the steps that some variant takes, each with its position and its state.
        let (mut taken, mut may_match) = (Vec::new(), false);
        let (mut states, mut next, mut entered) = (Vec::new(), Vec::new(), vec![0; self.states.len()]);
        for at in 0..=text.len() {
            let may_open = !self.states[0].ends.is_empty()
                || text.get(at).is_some_and(|&byte| self.opening.may_accept(byte, free[at]));
            if states.is_empty() && !may_open {
                continue;
            }
            for state in states.drain(..).chain(may_open.then_some(0)) {
                may_match |= ends(state, at);
                let Some(&byte) = text.get(at) else { continue };
                for step in &self.states[state].steps {
                    if step.may_accept(byte, free[at]) && holds(step.looks, at) {
                        taken.push((at, state, step));
                        if std::mem::replace(&mut entered[step.to], at + 1) != at + 1 {
                            next.push(step.to);
                        }
                    }
                }
            }
            if taken.len() > MAX_STEPS {
                free.fill(Digits::NONE);
                return;
            }
            std::mem::swap(&mut states, &mut next);
        }

        // The backward pass keeps only the steps that lead to a match. For each state, `leads` holds the last
        // two positions from which it was found to lead to one: an even position and an odd one.
        let mut leads = vec![[usize::MAX; 2]; self.states.len()];
        for &(at, state, step) in taken.iter().rev().filter(|_| may_match) {
            if leads[step.to][(at + 1) % 2] == at + 1 || ends(step.to, at + 1) {
                leads[state][at % 2] = at;
                free[at].0 &= if step.accepts(text[at]) { step.digits.0 } else { !step.digits.0 };
            }
        }
    }
}

/// The states that consume a byte or match and that can be reached from `from` without consuming one. Each
/// comes with the assertions that must hold on the way.
fn epsilon_closure(nfa: &NFA, from: StateID) -> Vec<(&State, LookSet)> {
    let (mut found, mut stack, mut seen) = (Vec::new(), vec![(from, LookSet::empty())], HashSet::new());
    while let Some((id, looks)) = stack.pop() {
        let state = nfa.state(id);
        if state.is_epsilon() && !seen.insert((id, looks.bits)) {
            continue;
        }
        match state {
            State::Look { look, next } => stack.push((*next, looks.insert(*look))),
            State::Union { alternates } => stack.extend(alternates.iter().map(|&next| (next, looks))),
            State::BinaryUnion { alt1, alt2 } => stack.extend([(*alt1, looks), (*alt2, looks)]),
            State::Capture { next, .. } => stack.push((*next, looks)),
            _ => found.push((state, looks)),
        }
    }
    found
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::text::LazyRegex;

    /// Shows the result: `.` for each byte that may still be any digit, and `?` for one that may be some
    /// digits.
    fn narrowed(regex: &str, text: &str) -> String {
        let given = |byte: u8| if byte.is_ascii_digit() { Digits::DECIMAL } else { Digits::NONE };
        let mut free: Vec<_> = text.bytes().map(given).collect();
        LazyRegex::new(regex).narrow(text.as_bytes(), &mut free);
        let shown = |(character, free): (char, Digits)| match free.0.count_ones() {
            0 | 1 => character,
            10 => '.',
            _ => '?',
        };
        text.chars().zip(free).map(shown).collect()
    }

    #[test]
    fn only_digits_that_decide_a_match_are_fixed() {
        assert_eq!(narrowed(r"task (\d+) code 137", "12 task 45 code 137"), ".. task .. code 137");
        assert_eq!(narrowed(r"code 137", "12 code 143"), ".. code 1??");
        assert_eq!(narrowed(r"HTTP [45]\d\d\b", "HTTP 503, HTTP 5030"), "HTTP ?.., HTTP ....");
        assert_eq!(narrowed(r"137 more", "137 less"), "... less");
    }

    fn regexes() -> impl Strategy<Value = String> {
        let atoms =
            ["1", "a", "f", " ", "x", r"\d", r"\w", r"\S", ".", "[1-9]", "[a-z]", "[^0]", r"\b", "^", "$"];
        let atom = prop::sample::select(atoms.to_vec()).prop_map(String::from);
        atom.prop_recursive(4, 16, 3, |part| {
            prop_oneof![
                prop::collection::vec(part.clone(), 2..4).prop_map(|parts| parts.concat()),
                (part.clone(), part.clone()).prop_map(|(a, b)| format!("({a}|{b})")),
                (part, r"[*+?]\??|\{2,3\}").prop_map(|(part, times)| format!("({part}){times}")),
            ]
        })
    }

    proptest! {
        #![proptest_config(ProptestConfig::with_cases(2000))]
        #[test]
        fn every_variant_that_is_left_matches_alike(regex in regexes(), text in "[01af9 x]{0,12}", others in "[019abf]{96}") {
            let (lazy_regex, text) = (LazyRegex::new(&regex), text.as_bytes());
            let given = |&byte: &u8| if Digits::HEX.has(byte) { Digits::HEX } else { Digits::NONE };
            let mut free: Vec<_> = text.iter().map(given).collect();
            lazy_regex.narrow(text, &mut free);
            let groups = |text: &[u8]| -> Vec<_> {
                let matches = lazy_regex.regex().captures_iter(text);
                matches.flat_map(|found| found.iter().map(|group| Some(group?.range())).collect::<Vec<_>>()).collect()
            };
            for other in others.as_bytes().chunks(12) {
                let pick = |at: usize| if free[at].has(other[at]) { other[at] } else { text[at] };
                let variant: Vec<_> = (0..text.len()).map(pick).collect();
                prop_assert_eq!(groups(&variant), groups(text));
            }
        }
    }
}
