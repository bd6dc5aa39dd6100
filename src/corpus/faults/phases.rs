//! Faults in a planning-with-files plan.

use super::{Fault, Maker};
use crate::corpus::edit::Edit;
use crate::formats::pwf::facts::Pwf;
use crate::source::Span;

const PLAN: &str = "task_plan.md";

pub fn add(maker: &mut Maker<'_>, pwf: &Pwf) {
    let Some(outline) = pwf.outline.get() else {
        return;
    };
    let fault = Fault::fails("Open a fence", &["pwf/unclosed-fence"]);
    maker.edit(fault, Edit::appending(PLAN, "\n```\n"));
    break_attestation(maker, pwf);

    for phase in &outline.phases {
        let Some(marker) = phase.markers.first() else {
            continue;
        };
        let span = marker.span.as_ref();
        let written = span.map_or("", Span::text);

        let fault = Fault::fails("Drop a status", &["pwf/status"]);
        maker.rewrite(fault, span, |line| line.replace(written, ""));

        let fault = Fault::fails("Misspell a status", &["pwf/status"]);
        maker.rewrite(fault, span, |line| line.replace(marker.value, "Done"));

        let fault = Fault::fails("Give a phase two statuses", &["pwf/status"]);
        maker.rewrite(fault, span, |line| format!("{line}\n**Status:** pending"));

        if phase.status == Some("complete") && phase.unticked.is_empty() {
            let fault = Fault::warns("Complete a phase with a step undone", &["pwf/open-boxes"]);
            maker.rewrite(fault, phase.span.as_ref(), |line| {
                format!("{line}\n- [x] One step\n- [ ] Another")
            });
            let fault = Fault::warns(
                "Leave a complete phase open in the notes",
                &["log/status-pending"],
            );
            let notes = format!("### Phase {}\n- **Status:** in_progress\n", phase.id);
            maker.edit(fault, Edit::writing("progress.md", &notes));
        }

        // A plan with one phase is then left with none.
        let fault = Fault::fails("Move a phase to level 2", &["pwf/heading", "pwf/no-phases"]);
        maker.rewrite(fault, phase.span.as_ref(), |line| {
            line.replacen("###", "##", 1)
        });
    }
}

fn break_attestation(maker: &mut Maker<'_>, pwf: &Pwf) {
    if pwf.attestation.get().is_some() {
        let fault = Fault::fails(
            "Edit the plan after its attestation",
            &["pwf/attestation-mismatch"],
        );
        maker.edit(fault, Edit::appending(PLAN, "\nOne more thing.\n"));
    } else {
        let fault = Fault::fails(
            "Gate a plan with no attestation",
            &["pwf/attestation-missing"],
        );
        maker.edit(fault, Edit::writing(".mode", "autonomous gate\n"));
    }
}
