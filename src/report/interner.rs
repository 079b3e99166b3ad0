//! Stores each user, host, job, pattern id and fingerprint once, however many applications have it.

use std::collections::HashMap;
use std::ops::Index;
use std::rc::Rc;

use super::Count;

/// Stands for a name in an [`Interner`]. Equal names have equal symbols.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Symbol(u32);

#[derive(Default)]
pub(super) struct Interner {
    names: Vec<Rc<str>>,
    symbols: HashMap<Rc<str>, Symbol>,
}

impl Interner {
    pub fn intern(&mut self, name: &str) -> Symbol {
        if let Some(&symbol) = self.symbols.get(name) {
            return symbol;
        }
        let symbol = Symbol(u32::try_from(self.names.len()).expect("memory runs out before the numbers do"));
        let name = Rc::<str>::from(name);
        self.names.push(name.clone());
        self.symbols.insert(name, symbol);
        symbol
    }

    /// Counts how often each name occurs, the most common first.
    pub fn tally(&self, symbols: impl IntoIterator<Item = Symbol>) -> Vec<Count> {
        Count::tally(symbols.into_iter().map(|symbol| &self[symbol]))
    }
}

impl Index<Symbol> for Interner {
    type Output = str;

    fn index(&self, symbol: Symbol) -> &str {
        &self.names[symbol.0 as usize]
    }
}
