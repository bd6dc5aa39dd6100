//! What the runs of one command in a task say of each other.

use std::collections::HashMap;

use crate::facts::Fact;
use crate::facts::claims::Claim;
use crate::text::squeeze;

/// Marks the gates that are superseded, and counts their failed reruns.
pub fn relate(gates: &mut [Claim]) {
    let mut runs_by_command: HashMap<String, Vec<usize>> = HashMap::new();
    for gate in gates.iter() {
        if let Some(command) = gate.script.get() {
            let runs = runs_by_command.entry(squeeze(command)).or_default();
            runs.push(gate.position);
        }
    }
    let has_failed = |gate: &Claim| gate.passes.get() == Some(&false);
    for runs in runs_by_command.values() {
        let newest = runs.iter().max_by_key(|run| gates[**run].last_run.get());
        let doubt = runs
            .iter()
            .find_map(|run| gates[*run].last_run.cause().cloned());
        for &[run, next] in runs.array_windows() {
            gates[run].superseded = Fact::unless(doubt.as_ref(), Some(&run) != newest);
            let (before, gate) = (&gates[run], &gates[next]);
            if has_failed(before)
                && has_failed(gate)
                && gate.evidence.get() == before.evidence.get()
            {
                gates[next].failed_reruns = before.failed_reruns + 1;
            }
        }
    }
}
