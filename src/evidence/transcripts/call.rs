//! A shell call while its records come in, and the run that it makes.

use super::{Form, Moment, Receipt, Run};
use crate::facts::reading::FAILED;
use crate::limits;
use crate::syntax::runs::facts::Step;
use crate::syntax::runs::{CallResult, Exit, Lost, RunReader, failure_lines};

pub struct Call {
    pub command: String,
    /// Its command is no shell.
    pub form: Option<Form>,
    pub folder: String,
    pub began: Moment,
    output: String,
    pub lost: Lost,
    /// When it ran to its end, and with what code if the host says.
    pub end: Option<(Moment, Option<i64>)>,
    /// When the agent last read its output. If no end is told, that output is all there is to go by.
    pub last_sight: Option<Moment>,
    /// The first damaged line since it began.
    pub damage: Option<Moment>,
}

impl Call {
    pub fn new(command: String, folder: String, began: Moment) -> Self {
        Self {
            command,
            form: None,
            folder,
            began,
            output: String::new(),
            lost: Lost::Nothing,
            end: None,
            last_sight: None,
            damage: None,
        }
    }

    pub fn add_output(&mut self, text: &str) {
        self.output.push_str(text);
        let excess = self.output.len().saturating_sub(limits::LOG_END_BYTES);
        if excess > 0 {
            self.output.drain(..self.output.ceil_char_boundary(excess));
        }
    }

    pub fn set_output(&mut self, text: &str, lost: Lost) {
        self.output.clear();
        self.lost = lost;
        self.add_output(text);
    }

    /// `stopped` is when it was cut off, if it was.
    pub fn into_run(self, id: String, reader: &RunReader, stopped: Option<Moment>) -> Run {
        let steps = self
            .form
            .is_none()
            .then(|| reader.steps(&self.command))
            .flatten();
        let end = self.end.or(self.last_sight.map(|sight| (sight, None)));
        let result = match (&steps, &end) {
            (Some(steps), Some((_, code))) => {
                let exit = Exit {
                    code: *code,
                    output: &self.output,
                    lost: self.lost,
                };
                reader.call_result(steps, exit)
            }
            _ => CallResult::default(),
        };
        let form = match &steps {
            Some(steps) if steps.iter().any(Step::is_check) => Form::Checks,
            Some(_) => Form::Other,
            None => self.form.unwrap_or(Form::Unread),
        };
        let has_failed =
            form == Form::Checks && result.steps.iter().any(|step| step.outcome == FAILED);
        let (ended, exit_code) = end.unzip();
        let ended = ended.or(stopped);
        Run {
            id,
            command: self.command,
            command_number: 0,
            form,
            folder: self.folder,
            started: self.began.at,
            is_damaged: ended.is_none() && self.damage.is_some(),
            ended: ended.or(self.damage).unwrap_or(self.began),
            exit_code: exit_code.flatten(),
            failure_lines: if has_failed {
                failure_lines(&self.output)
            } else {
                String::new()
            },
            result,
            receipts: Receipt::all_in(&self.output),
        }
    }
}
