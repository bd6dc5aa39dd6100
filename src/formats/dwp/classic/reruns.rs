//! What the runs of one command in a task say of each other.

use std::collections::HashMap;

use crate::facts::Fact;
use crate::facts::claims::Claim;
use crate::text::squeeze;

pub fn mark_superseded(gates: &mut [Claim]) {
    let mut runs_by_command: HashMap<String, Vec<usize>> = HashMap::new();
    for gate in gates.iter() {
        if let Some(command) = gate.script.get() {
            let runs = runs_by_command.entry(squeeze(command)).or_default();
            runs.push(gate.position);
        }
    }
    for runs in runs_by_command.values() {
        let Some((_, earlier)) = runs.split_last() else {
            continue;
        };
        let newest = runs.iter().max_by_key(|run| gates[**run].last_run.get());
        let doubt = runs
            .iter()
            .find_map(|run| gates[*run].last_run.cause())
            .cloned();
        for run in earlier {
            gates[*run].superseded = Fact::unless(doubt.as_ref(), Some(run) != newest);
        }
    }
}

pub fn count_failed_reruns(gates: &mut [Claim]) {
    let mut latest: HashMap<String, usize> = HashMap::new();
    for position in 0..gates.len() {
        let gate = &gates[position];
        let command = squeeze(gate.script.text().unwrap_or_default());
        let Some(before) = latest
            .insert(command, position)
            .map(|before| &gates[before])
        else {
            continue;
        };
        let both_failed = gate.passes.get() == Some(&false) && before.passes.get() == Some(&false);
        if both_failed && gate.evidence.get() == before.evidence.get() {
            gates[position].failed_reruns = before.failed_reruns + 1;
        }
    }
}
