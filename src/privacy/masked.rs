//! The type that every writer requires, so that no new command can print a secret by forgetting to mask it.

use std::borrow::Cow;
use std::ops::Deref;

use serde::Serialize;

use crate::verdict::Verdict;

/// A value whose secrets are masked. It can be read like the value itself, and can't be changed.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(transparent)]
pub struct Masked<T>(T);

impl<T> Masked<T> {
    /// For the code that has just masked every text of `value`.
    pub(crate) fn already_masked(value: T) -> Self {
        Self(value)
    }

    /// For a change that adds no unmasked text, such as translating or anonymizing.
    pub(crate) fn edit(&mut self) -> &mut T {
        &mut self.0
    }

    /// The value, to be changed. A writer masks it again.
    pub fn into_inner(self) -> T {
        self.0
    }
}

impl<T> Deref for Masked<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.0
    }
}

impl From<Verdict> for Masked<Verdict> {
    fn from(mut verdict: Verdict) -> Self {
        verdict.mask_secrets();
        Self(verdict)
    }
}

/// What the functions in [`render`](crate::render) take. A plain [`Verdict`] may have been stored by an earlier
/// release or changed by its caller, so they mask a copy of it. A [`Masked`] value is written as it is.
pub trait ToMasked {
    /// What is masked.
    type Value: Clone;

    /// The value with its secrets masked.
    fn to_masked(&self) -> Cow<'_, Masked<Self::Value>>;
}

impl<T: Clone> ToMasked for Masked<T> {
    type Value = T;

    fn to_masked(&self) -> Cow<'_, Self> {
        Cow::Borrowed(self)
    }
}

impl ToMasked for Verdict {
    type Value = Self;

    fn to_masked(&self) -> Cow<'_, Masked<Self>> {
        Cow::Owned(self.clone().into())
    }
}
