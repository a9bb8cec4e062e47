use glassgraph_analysis::*;

#[test]
fn ranking_scores_match_counts_on_paper() {
    // Six true-false pairs, of which one is tied.
    let (scores, truth) = ([0.9, 0.8, 0.0, -0.0, -1.0], [true, false, true, false, false]);
    assert_eq!(roc_auc(&scores, &[true, false, false, true, false]), Some(4.5 / 6.0));
    assert_eq!(roc_auc(&scores, &[false, true, true, false, false]), Some(3.5 / 6.0));
    assert_eq!(average_precision(&scores, &truth), Some((1.0 + 2.0 / 4.0) / 2.0));
    assert_eq!(roc_auc(&[1.0; 5], &truth), Some(0.5));
    for score in [roc_auc, average_precision] {
        assert_eq!(score(&scores, &[true; 5]), None);
        assert_eq!(score(&scores, &[false; 5]), None);
        assert_eq!(score(&[f32::NAN, 0.0], &[true, false]), None);
        assert_eq!(score(&[], &[]), None);
    }
}

#[test]
fn two_points_give_the_optimum_found_by_calculus() {
    // Standardised, the points are ∓1. With weights ∓w the objective is 2 ln(1 + e^(−2w)) + w²,
    // which is least where the right class has probability p = 1 / (1 + e^(−4(1 − p))).
    let features = Matrix::new("x", &[10.0, 7.0, 30.0, 7.0], 2).unwrap();
    let probe = Probe::fit(features, &[5, 2], &[0, 1]).unwrap();
    assert_eq!(probe.classes(), [2, 5]);
    assert_eq!(probe.predict(features, &[0, 1]), [5, 2]);
    let p = f64::from(probe.probabilities(features, &[0])[1]);
    assert!((p - 1.0 / (1.0 + (-4.0 * (1.0 - p)).exp())).abs() < 1e-3, "{p}");
}

#[test]
fn intercepts_are_free_to_learn_the_class_shares() {
    let features = Matrix::new("x", &[1.0; 8], 1).unwrap();
    let probe = Probe::fit(features, &[0, 0, 0, 0, 1, 1, 2, UNKNOWN], &[0, 1, 2, 3, 4, 5, 6, 7]);
    for (found, count) in probe.unwrap().probabilities(features, &[7]).iter().zip([4.0, 2.0, 1.0]) {
        assert!((found - count / 7.0).abs() < 1e-3);
    }
}

#[test]
fn cross_validation_finds_the_best_possible_accuracy_and_no_more() {
    // Column 0 is uniform on [0, 1] or [0.5, 1.5], so no rule beats 75%. The rest is noise, which
    // a probe scored on its own training rows would profit from.
    let mut random = fastrand::Rng::with_seed(1);
    for (rows, width, shift, wanted) in [(4000, 3, 0.5, 0.75), (400, 600, 0.0, 0.5)] {
        let classes: Vec<u32> = (0..rows).map(|row| row % 2).collect();
        let mut values: Vec<f32> = (0..rows as usize * width).map(|_| random.f32()).collect();
        values.chunks_mut(width).skip(1).step_by(2).for_each(|row| row[0] += shift);
        let features = Matrix::new("x", &values, width).unwrap();
        let accuracy = cross_validated_accuracy(features, &classes, 5, 0).unwrap().unwrap();
        assert!((accuracy - wanted).abs() < 1.5 / f64::from(rows).sqrt(), "{accuracy}");
    }
}

#[test]
fn folds_share_out_each_class() {
    let classes: Vec<u32> = (0..40).map(|row| [0, 0, 1, UNKNOWN][row % 4]).collect();
    let folds = stratified_folds(&classes, 5, 3);
    for fold in &folds {
        assert_eq!(fold.iter().map(|&row| classes[row]).collect::<Vec<_>>(), [0, 0, 0, 0, 1, 1]);
    }
    assert_eq!(folds.concat().into_iter().collect::<std::collections::BTreeSet<_>>().len(), 30);
    assert_ne!(folds, stratified_folds(&classes, 5, 4));
}

#[test]
fn bad_arrays_are_named() {
    let features = Matrix::new("x", &[1.0, 2.0, 3.0], 1).unwrap();
    assert_eq!(cross_validated_accuracy(features, &[1, 1, UNKNOWN], 2, 0), Ok(None));
    let error = cross_validated_accuracy(features, &[0, 1], 2, 0).unwrap_err();
    assert_eq!(error.to_string(), "`classes` has 2 rows, but `x` has 3");
    let error = Matrix::new("layer_2", &[0.0, 1.0, f32::NAN, 2.0], 2).unwrap_err();
    assert_eq!(error.to_string(), "`layer_2` holds NaN at row 1, column 0");
    assert!(Matrix::new("x", &[1.0; 3], 2).is_err() && Matrix::new("x", &[], 2).is_err());
}
