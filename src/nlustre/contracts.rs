//! What is already proved of callees, so that a flat node may assume it.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::core::{self, Binary, CallId, InstanceId, Instances, NodeId, PropertyKind, VarId};

#[derive(Clone, Debug, Default)]
pub struct Contracts {
    /// In the order of their proofs. The flat node assumes these of every instance.
    pub proved: FxHashMap<NodeId, Vec<Guarantee>>,
    /// The nodes whose bodies are left out. What those define becomes free.
    pub hidden: FxHashSet<NodeId>,
}

/// A property of a node or of an instance under it. It holds wherever that node's [`premise`] does.
#[derive(Clone, Debug)]
pub struct Guarantee {
    /// The calls that lead to the instance, outermost first.
    below: Vec<CallId>,
    index: usize,
}

impl Contracts {
    /// Each guarantee of each instance, with its place among those of the instance's node.
    pub fn applied(&self, instances: &Instances) -> impl Iterator<Item = (InstanceId, usize, &Guarantee)> {
        instances.ids().flat_map(|instance| {
            let proved = self.proved.get(&instances.node_id(instance)).into_iter().flatten();
            proved.enumerate().map(move |(place, guarantee)| (instance, place, guarantee))
        })
    }
}

impl Guarantee {
    /// The property `index` of `instance`, as a guarantee of the root of `instances`.
    pub fn new(instances: &Instances, instance: InstanceId, index: usize) -> Self {
        Self { below: instances.path(instance), index }
    }

    /// The instance and the index of the property, when `guarantor` gives the guarantee.
    pub fn of(&self, instances: &Instances, guarantor: InstanceId) -> (InstanceId, usize) {
        (self.below.iter().fold(guarantor, |caller, &call| instances.callee(caller, call)), self.index)
    }
}

/// The variable which says that the assumptions of `node` have held so far. Any other would be sound too.
pub fn premise(node: &core::Node) -> Option<VarId> {
    node.properties.iter().find(|property| property.kind == PropertyKind::Requirement)?;
    node.properties.iter().find_map(|property| match (property.kind, &property.expr) {
        (PropertyKind::Guarantee, core::Expr::Binary(Binary::Implies, premise, _)) => match **premise {
            core::Expr::Var(var) => Some(var),
            _ => None,
        },
        _ => None,
    })
}
