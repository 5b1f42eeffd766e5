//! Checking that what is stored adds up, without solving anything.

use nimgrid_shared::engine::show_error;
use nimgrid_shared::{BlockId, Bytes, Id, Plan, SearchError};
use xxhash_rust::xxh3::xxh3_128;

use super::findings::{Check, Doubt, Findings, place};
use super::unless_outage;
use crate::records::Output;
use crate::scheduler::{CheckedPart, Scope};
use crate::store::{BlockReader, Records};

pub fn check(
    scope: &Scope,
    store: &impl BlockReader,
    findings: &mut Findings,
) -> Result<(), SearchError> {
    let [mut units, mut blocks, mut merges] = ["units", "blocks", "merges"].map(Check::new);
    for &input in &scope.inputs {
        blocks.checked += 1;
        let content = store.unpacked(BlockId::of_input(input));
        if !content.is_ok_and(|content| Id::of_input(&content) == input) {
            let message = format!(
                "the input {input} is damaged; submit the job under another --name to restore it"
            );
            findings.report(&mut blocks, message, Vec::new())?;
        }
    }
    for part in &scope.parts {
        match covered_units(part, store) {
            Ok(count) => units.checked = units.checked.saturating_add(count),
            Err(error) => findings.fault(&mut units, part, &show_error(&error), Doubt::Part)?,
        }
        if check_outputs(part, store, &mut blocks, findings)? != part.record.blocks_digest {
            let what = "its blocks do not add up to its digest";
            findings.fault(&mut blocks, part, what, Doubt::Part)?;
        }
        merges.checked += part.record.stage;
        if let Err(error) = check_merges(part, store) {
            findings.fault(&mut merges, part, &show_error(&error), Doubt::Part)?;
        }
    }
    for part in &scope.unfinished {
        check_outputs(part, store, &mut blocks, findings)?;
    }
    let (parts, rest) = (scope.parts.len(), scope.unfinished.len());
    let s = if parts == 1 { "" } else { "s" };
    let rest = if rest > 0 { format!("; {rest} more are unfinished") } else { String::new() };
    findings.close(units, format!("each unit counts exactly once, in {parts} part{s}{rest}"))?;
    let light =
        if blocks.skipped > 0 { ", but for those that a light export left out" } else { "" };
    findings.close(blocks, format!("each block and input matches its checksums{light}"))?;
    findings.close(merges, "each stage's summaries give the next stage, or the answer".into())
}

/// How many units were counted, provided that none is missing or counted twice.
fn covered_units(part: &CheckedPart, store: &impl Records) -> Result<u64, SearchError> {
    let mut commits = store.commits(part.id).peekable();
    let mut total = 0_u64;
    for number in 0..part.record.stage {
        let units = store.stage(part.id, number)?.units;
        let wrong = |what: &str| SearchError::failed(format!("stage {number} {what}"));
        let (mut reached, mut counted, mut is_settled) = (0, 0, false);
        while let Some(commit) = commits.next_if(|c| !c.as_ref().is_ok_and(|c| c.stage > number)) {
            let commit = commit?;
            if commit.units.start < reached || commit.units.end > units {
                return Err(wrong(&format!("counts unit {} twice", commit.units.start)));
            }
            reached = commit.units.end;
            counted += commit.units.end - commit.units.start;
            is_settled |= commit.settled;
        }
        if counted < units && !is_settled {
            return Err(wrong(&format!("lacks {} of its {units} units", units - counted)));
        }
        total = total.saturating_add(counted);
    }
    Ok(total)
}

/// Checks the blocks of a part's commits and checkpoints, and returns the digest of the former.
fn check_outputs(
    part: &CheckedPart,
    store: &impl BlockReader,
    check: &mut Check,
    findings: &mut Findings,
) -> Result<u128, SearchError> {
    let mut check_output = |place: String, output: &Output| {
        findings.keep_alive()?;
        let outcome = check_blocks(part.id, output, store);
        let left_out = *outcome.as_ref().unwrap_or(&0);
        check.checked += output.blocks.len() as u64 - left_out;
        check.skipped += left_out;
        let Err(error) = outcome else { return Ok(()) };
        let what = format!("{place}: {}", show_error(&unless_outage(error)?));
        findings.fault(check, part, &what, Doubt::Output(output))
    };
    let mut sum = 0_u128;
    // A commit that cannot be read is reported with the units.
    for commit in store.commits(part.id).map_while(Result::ok) {
        sum = sum.wrapping_add(commit.output.blocks_digest);
        check_output(place(&commit), &commit.output)?;
    }
    for (unit, output) in &part.begun {
        check_output(format!("unit {unit} of stage {}", part.record.stage), output)?;
    }
    Ok(sum)
}

/// Returns how many of them a light export left out.
fn check_blocks(owner: Id, output: &Output, store: &impl BlockReader) -> Result<u64, SearchError> {
    let (mut sum, mut left_out) = (0_u128, 0);
    for (block, &key) in store.blocks(owner, &output.blocks).zip(&output.blocks) {
        if let Err(SearchError::LeftOut) = block {
            left_out += 1;
            continue;
        }
        let block = block?;
        block.unpack().map_err(SearchError::damaged)?;
        sum = sum.wrapping_add(block.digest(key));
    }
    let is_intact = left_out > 0 || sum == output.blocks_digest;
    is_intact
        .then_some(left_out)
        .ok_or_else(|| SearchError::failed("a block is not the one published"))
}

fn check_merges(part: &CheckedPart, store: &impl Records) -> Result<(), SearchError> {
    let answer = store.stored_answer(part.id)?;
    let answer = answer.filter(|answer| xxh3_128(answer) == part.record.answer_digest);
    let answer = answer.ok_or_else(|| SearchError::failed("its answer is lost or altered"))?;
    let mut shares = store.shares(part.id).peekable();
    for number in 0..part.record.stage {
        let state = store.stage(part.id, number)?.state;
        let mut summary = Bytes::new();
        while let Some(share) = shares.next_if(|s| !s.as_ref().is_ok_and(|s| s.stage > number)) {
            summary = part.rules.merge(&summary, &share?.summary)?;
        }
        let follows = match (part.rules.next(&state, &summary)?, number + 1 == part.record.stage) {
            (Plan::Done(merged), true) => merged == answer,
            (Plan::Stage(next), false) => {
                let stored = store.stage(part.id, number + 1)?;
                (next.units, next.state) == (stored.units, stored.state)
            }
            _ => false,
        };
        if !follows {
            return Err(SearchError::failed(format!(
                "stage {number} does not give what follows it"
            )));
        }
    }
    Ok(())
}
