//! Finds the prerequisites that name no task, and the cycles among the rest.

use std::collections::HashMap;

use super::facts::ContractTask;
use crate::facts::Fact;

/// From one task's position to another's.
type Edge = (usize, usize);

pub fn link(tasks: &mut [ContractTask]) {
    let mut positions = HashMap::new();
    for (position, task) in tasks.iter().enumerate() {
        if let Some(id) = task.id.get() {
            positions.insert(id.clone(), position);
        }
    }
    // A task whose id cannot be read may be the one that a prerequisite names.
    let doubt = tasks.iter().find_map(|task| task.id.cause()).cloned();

    let mut edges = Vec::new();
    for (position, task) in tasks.iter_mut().enumerate() {
        let mut unknown = Vec::new();
        for prerequisite in task.prerequisites.items() {
            let Some(id) = prerequisite.get() else {
                continue;
            };
            match positions.get(id) {
                Some(&awaited) => edges.push((position, awaited)),
                None => unknown.push(prerequisite.clone()),
            }
        }
        task.unknown_prerequisites = task
            .prerequisites
            .then(|_| Fact::unless(doubt.as_ref(), unknown));
    }

    let reversed: Vec<Edge> = edges.iter().map(|&(from, to)| (to, from)).collect();
    let waits_on_cycle = leads_to_cycle(tasks.len(), &edges);
    let is_awaited_by_cycle = leads_to_cycle(tasks.len(), &reversed);
    for (position, task) in tasks.iter_mut().enumerate() {
        task.in_cycle = waits_on_cycle[position] && is_awaited_by_cycle[position];
    }
}

/// For each node, whether it is left once the nodes with no way out have been removed, again and again.
fn leads_to_cycle(count: usize, edges: &[Edge]) -> Vec<bool> {
    let mut ways_out = vec![0_usize; count];
    let mut incoming = vec![Vec::new(); count];
    for &(from, to) in edges {
        ways_out[from] += 1;
        incoming[to].push(from);
    }
    let mut dead_ends: Vec<usize> = (0..count).filter(|&node| ways_out[node] == 0).collect();
    while let Some(node) = dead_ends.pop() {
        for &from in &incoming[node] {
            ways_out[from] -= 1;
            if ways_out[from] == 0 {
                dead_ends.push(from);
            }
        }
    }
    ways_out.into_iter().map(|left| left > 0).collect()
}
