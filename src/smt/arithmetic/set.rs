//! A set of numeric variables whose operations take time in proportion to its size.

use std::mem;

use crate::smt::Num;

#[derive(Clone, Default)]
pub struct NumSet {
    members: Vec<Num>,
    is_member: Vec<bool>,
}

impl NumSet {
    pub fn resize(&mut self, variables: usize) {
        self.is_member.resize(variables, false);
    }

    /// Whether it is new.
    #[inline]
    pub fn insert(&mut self, num: Num) -> bool {
        let new = !mem::replace(&mut self.is_member[num.index()], true);
        if new {
            self.members.push(num);
        }
        new
    }

    #[inline]
    pub fn pop(&mut self) -> Option<Num> {
        self.members.pop().inspect(|num| self.is_member[num.index()] = false)
    }

    pub fn clear(&mut self) {
        while self.pop().is_some() {}
    }

    /// In order of insertion.
    pub fn iter(&self) -> std::slice::Iter<'_, Num> {
        self.members.iter()
    }
}
