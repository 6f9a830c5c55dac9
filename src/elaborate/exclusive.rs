//! Branches that run only when taken may order their variables differently, as in Vélus: `a = x; b = a` in one and
//! `b = x; a = b` in another is no cycle.
//!
//! So where such a branch reads at once a variable that it defines, it reads its own definition. The two are equal
//! whenever the branch runs.

use std::collections::BTreeMap;

use super::builder::{Branch, Status};
use super::state::{Elaborator, Outcome};
use super::term::{self, TRUE};
use crate::core::{Expr, VarId};
use crate::syntax::Name;

impl Elaborator<'_> {
    /// Like [`Self::collect`], for `work` that activates the state or arm `label`.
    pub fn collect_exclusive(&mut self, label: &Name, work: impl FnOnce(&mut Self)) -> Outcome<Branch> {
        let before = self.node.checkpoint();
        let mut branch = self.collect(work);
        // Under an `if` block it also runs where its definitions do not count.
        if self.context.taken != TRUE {
            return Ok(branch);
        }
        let (mut copies, mut visited) = (BTreeMap::<VarId, VarId>::new(), 0);
        let (defined, first_copy): (Vec<VarId>, _) = (branch.keys().copied().collect(), self.node.slots.len());
        let own = branch.values_mut().map(|(expr, _)| expr);
        for expr in self.node.read_at_once_since(before).chain(own) {
            term::walk_mut(expr, &mut |part| {
                visited += 1;
                if let Expr::Var(var) = part
                    && defined.binary_search(var).is_ok()
                {
                    let next = VarId((first_copy + copies.len()) as u32);
                    *var = *copies.entry(*var).or_insert(next);
                }
            });
        }
        let in_order: BTreeMap<_, _> = copies.into_iter().map(|(var, copy)| (copy, var)).collect();
        for var in in_order.into_values() {
            let (original, (expr, span)) = (self.node.var(var).clone(), branch.get_mut(&var).expect("it is defined"));
            let copy = self.node.variable(format!("{}_in_{}", original.name, label.text), original.ty, *span, true);
            self.node.slot(copy).status = Status::Defined;
            self.equate(copy, std::mem::replace(expr, Expr::Var(copy)), *span);
        }
        // Each enclosing branch walks over it all again.
        self.spend(visited / 16, label.span).map(|()| branch)
    }
}
