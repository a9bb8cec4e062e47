//! What is wrong, what is not, and what cannot be told, in plain words.

use crate::fsam::findings::undecided;
use crate::fsam::words::short_list;
use crate::{Analysis, Depths, Doubt, Finding, Inspection, Kind};

/// In a sweep, the recommended depth comes first, and the faults of other depths are set apart.
pub(super) fn write(inspection: &Inspection) -> Vec<String> {
    let Inspection { model, sweep, settings, .. } = inspection;
    let depth = sweep.as_ref().map(|sweep| sweep.recommended_depth);
    let (own, others): (Vec<_>, Vec<_>) = model.findings.iter().partition(|own| own.depth == depth);
    let open =
        undecided(sweep.as_ref().map_or(model, |sweep| &sweep.recommended().model), settings);

    let mut text = by_kind(&own);
    if own.is_empty() {
        text.push(all_clear(model, sweep.as_ref(), &open));
    }
    let (shared, new): (Vec<_>, Vec<_>) = others.into_iter().partition(|other| {
        own.iter().any(|own| (own.kind, &own.classes) == (other.kind, &other.classes))
    });
    if !shared.is_empty() {
        let mut depths: Vec<usize> = shared.iter().filter_map(|own| own.depth).collect();
        depths.sort_unstable();
        depths.dedup();
        let (noun, verb) = if depths.len() == 1 { ("Depth", "has") } else { ("Depths", "have") };
        let depths = short_list(depths.iter().map(usize::to_string));
        text.push(format!("{noun} {depths} {verb} such faults too."));
    }
    if !open.is_empty() {
        text.push(Vec::from_iter(open.into_iter().map(|open| open.1)).join(" "));
    }
    text.extend(by_kind(&new).iter().map(|fault| format!("Not at the recommended depth. {fault}")));
    text
}

/// Claims only what was checked and is not `open`.
fn all_clear(model: &Analysis, sweep: Option<&Depths>, open: &[(Kind, String)]) -> String {
    let is_settled = |kind| open.iter().all(|open| open.0 != kind);
    let is_scored = model.test.as_ref().is_some_and(|test| test.classes() > 1);
    let has_classes = model.predicted_counts.iter().filter(|&&count| count > 0).count() > 1;
    let has_learnt = sweep.is_none_or(|sweep| sweep.inconclusive != Some(Doubt::NotTrained));
    let claims = [
        (is_settled(Kind::Collapse), "no layer has collapsed or died"),
        (!is_settled(Kind::Collapse), "no layer has died"),
        (is_settled(Kind::Entangled) && is_scored, "no classes are entangled"),
        (model.test.is_none() && has_classes, "no classes look entangled"),
        (is_scored && has_classes && has_learnt && !model.predicted_by_probe, "training worked"),
    ];
    let place =
        sweep.map_or(String::new(), |sweep| format!(" at depth {}", sweep.recommended_depth));
    let claims = claims.into_iter().filter(|claim| claim.0).map(|claim| claim.1);
    format!("No fault found{place}: {}.", Vec::from_iter(claims).join("; "))
}

/// The first finding of each kind in full, and where else that kind was found.
fn by_kind(findings: &[&Finding]) -> Vec<String> {
    let mut sorted = findings.to_vec();
    sorted.sort_by_cached_key(|own| findings.iter().position(|first| first.kind == own.kind));
    let paragraph = |kind: &[&Finding]| {
        let (first, rest) = (kind[0], &kind[1..]);
        let place = |own: &&Finding| {
            let classes = Some(own.classes.join(" / ").replace(char::is_control, " "))
                .filter(|names| !names.is_empty());
            let depth = own.depth.filter(|_| own.depth != first.depth);
            let layer = own.layer.clone().filter(|_| depth.is_none());
            let parts = [classes.or(layer), depth.map(|depth| format!("depth {depth}"))];
            parts.into_iter().flatten().collect::<Vec<_>>().join(" at ")
        };
        let mut places: Vec<String> = rest.iter().map(place).collect();
        places.dedup();
        match rest.is_empty() {
            true => first.message.clone(),
            false => format!("{} Likewise {}.", first.message, short_list(places.into_iter())),
        }
    };
    sorted.chunk_by(|a, b| a.kind == b.kind).map(paragraph).collect()
}
