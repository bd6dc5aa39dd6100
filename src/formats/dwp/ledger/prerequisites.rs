//! Finds the prerequisites that name no task, and the cycles among the rest.

use std::collections::HashMap;

use petgraph::algo::kosaraju_scc;
use petgraph::graphmap::DiGraphMap;

use super::facts::ContractTask;
use crate::facts::Fact;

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

    let mut graph = DiGraphMap::<usize, ()>::new();
    graph.extend(edges);
    for group in kosaraju_scc(&graph) {
        for &position in &group {
            tasks[position].in_cycle = group.len() > 1 || graph.contains_edge(position, position);
        }
    }
}
