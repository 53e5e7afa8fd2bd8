title: Sequential learners and HBIACM (Chai et al., 2018)
citation: >-
  Z. Chai, W. Song, Q. Bao, F. Ding and F. Liu (2018), "Taking advantage of hybrid bioinspired
  intelligent algorithm with decoupled extended Kalman filter for optimizing growing and pruning
  radial basis function network", Royal Society Open Science, doi:10.1098/rsos.180529.
note: >-
  Our copy of the paper has no equations or figures, so the rules are our reading of it and of
  restatements of the original methods. As in the paper, data are scaled to [0, 1] over all rows
  and errors are on the scaled target. A lower error from the same method is a mismatch, not a win.
  The published settings give one unit on abalone, so the claims are judged there on a departure,
  κ = 0.75, which we fitted to the published 20 to 24 units; the literal results stand beside them.
quick:
  ran: [runs=20, datasets.abalone.runs=8]
  mran: [runs=20]
  gap: [runs=20]
  departures: [runs=8]
  filters: [runs=5]
  recommended: [runs=6]

reasons:
  height: &height
    cause: the paper does not say how abalone's outliers were scaled
    evidence: >-
      Abalone's unit counts depend on two outliers in height. RAN grows 277 units with the data as
      published, 321 with the larger outlier clipped and 397 with both. That our networks are
      smaller may also account for their slightly higher errors.
  one_unit: &one
    cause: the published settings give one unit on abalone
    evidence: >-
      With κ = 0.1 and S = 1, the significance that we assume lets no second unit grow: even an
      error of 1 would need a distance of 1.76. A single unit cannot test a search or a filter.
      Table 3 also shows the departure that has the published size.
  significance: &boston
    cause: our copy lacks GAP-RBF's formula for significance
    evidence: >-
      We assume that formula, and it sets GAP-RBF's size and so its errors. The table of tuning
      shows a fitted S, 100 times larger, that gives about 3 units on Boston housing.
  count: &count
    cause: the paper's GAP-RBF rows disagree in size
    evidence: >-
      They have 3.1, 3.9 and 3.9 units on auto MPG, although HBIACM as described cannot change the
      count. Ours all agree with the first.
  scaling: &scale
    cause: the paper may have scaled auto MPG's test rows separately
    evidence: >-
      Scaling the training and test parts separately gives test errors of 0.141, 0.147 and 0.148
      for RANEKF, MRAN and GAP-RBF, close to the published ones. We scale them together.
  least_squares: &pso
    cause: PSO alone nearly solves the weights of a small network
    evidence: >-
      The weights are a least-squares problem. Up to about 10 units, HBIACM and PSO both come near
      its exact answer in 30 iterations, and no search can beat that; see the table of tuning.
  short_search: &short
    cause: 30 iterations from a random start are too few for 20 units
    evidence: >-
      From a random start, as in the paper, our HBIACM ends above the error of the untuned network;
      see figure 2. The paper gives none of its settings but the iterations.
  ranekf: &ranekf
    cause: RANEKF has twice the units of our GAP-RBF on Boston housing
    evidence: >-
      Even the exact least-squares weights leave GAP-RBF's training error above RANEKF's; see
      table 4.

data:
  caption: >-
    Mean ± s.d. over the trials. Our seconds are medians by the wall clock, and the paper's are from
    MATLAB 7.7 on a Core i3-3240, so the two cannot be compared. In our rows one member of HBIACM
    starts at the weights of the pass.
  # A row is [mean, s.d.] of seconds, training error, test error and units.
  datasets:
    abalone:
      title: abalone
      table: 3
      figure: 2
      rows:
        RAN: [[105.17, 6.1714], [0.0931, 0.0091], [0.0978, 0.0092], [345.58, 12.578]]
        RANEKF: [[90806, 18193], [0.0738, 0.0042], [0.0794, 0.0053], [409.00, 22.485]]
        MRAN: [[1500.4, 134.08], [0.0836, 0.0039], [0.0837, 0.0042], [87.57, 7.1147]]
        GAP-RBF: [[83.784, 73.401], [0.0963, 0.0061], [0.0966, 0.0068], [23.62, 9.5081]]
        GAP-RBF+HBIACM: [[99.769, 76.5411], [0.0824, 0.0021], [0.0828, 0.0032], [19.72, 3.3505]]
        GAP-RBF+DEKF+HBIACM: [[20.5078, 3.6171], [0.0820, 0.0027], [0.0828, 0.0034], [20.08, 3.2315]]
    boston:
      title: Boston housing
      table: 4
      figure: 3
      rows:
        RAN: [[4.2664, 0.4846], [0.3449, 0.0620], [0.3432, 0.0770], [18.80, 1.6413]]
        RANEKF: [[22.572, 6.4159], [0.1328, 0.0086], [0.1437, 0.0464], [19.98, 1.8349]]
        MRAN: [[12.731, 2.2585], [0.1440, 0.0108], [0.1356, 0.0411], [13.58, 1.8962]]
        GAP-RBF: [[1.2399, 0.2812], [0.1507, 0.0128], [0.1418, 0.0466], [3.50, 0.6468]]
        GAP-RBF+HBIACM: [[2.5291, 0.4252], [0.1379, 0.0126], [0.1285, 0.0350], [4.54, 0.6131]]
        GAP-RBF+DEKF+HBIACM: [[1.7238, 0.1126], [0.1374, 0.0064], [0.1221, 0.0382], [5.96, 0.8320]]
    auto_mpg:
      title: auto MPG
      table: 5
      figure: 4
      rows:
        RAN: [[0.8042, 0.1417], [0.2923, 0.0808], [0.3080, 0.0915], [4.44, 0.8369]]
        RANEKF: [[1.0103, 0.1694], [0.1088, 0.0117], [0.1387, 0.0289], [5.14, 0.9037]]
        MRAN: [[1.4644, 0.2453], [0.1086, 0.0100], [0.1376, 0.0226], [4.46, 0.7343]]
        GAP-RBF: [[0.4520, 0.0786], [0.1144, 0.0132], [0.1404, 0.0270], [3.12, 0.7462]]
        GAP-RBF+HBIACM: [[1.4308, 0.1409], [0.1097, 0.0103], [0.1177, 0.0158], [3.94, 0.7398]]
        GAP-RBF+DEKF+HBIACM: [[1.1266, 0.0702], [0.1091, 0.0108], [0.1126, 0.0107], [3.86, 0.7001]]
  # Each of these claims is checked on each of these problems.
  problems:
    abalone: {title: "Abalone at the published size (a departure)"}
    abalone_literal:
      title: Abalone with the published settings (one unit)
      topic: the claims on abalone's one-unit network
      not_comparable: *one
    boston: {title: Boston housing}
    auto_mpg: {title: Auto MPG}
  claims:
    improves_gap:
      what: GAP-RBF's training error with HBIACM from a random start, over that without
      topic: &gain HBIACM's gain on GAP-RBF
      published: HBIACM improves GAP-RBF
      at_most: 0.99
    seeded_improves_gap:
      what: GAP-RBF's training error with HBIACM started at its weights, over that without
      topic: *gain
      kind: target
      at_most: 0.99
    beats_pso:
      what: HBIACM's mean training error over PSO's
      topic: HBIACM's lead over PSO
      published: HBIACM beats PSO
      at_most: 0.99
    beats_ga:
      what: HBIACM's mean training error over the GA's
      topic: HBIACM's lead over the GA
      published: HBIACM beats the GA
      at_most: 0.99
    dekf:
      what: the change in training error from decoupling the filter
      topic: DEKF's unchanged accuracy
      published: DEKF costs no accuracy
      at_least: -0.001
      at_most: 0.001
  # By the key of the check. A recorded value is that of our full run.
  known_misses:
    abalone_improves_gap: {reason: *short, recorded: 1.127, tolerance: 0.05}
    boston_beats_pso: {reason: *pso, recorded: 1.001, tolerance: 0.01}
    auto_mpg_beats_pso: {reason: *pso, recorded: 0.9998, tolerance: 0.01}
    abalone RAN units: {reason: *height, recorded: 278.4, tolerance: 9}
    abalone RANEKF train_rmse: {reason: *height, recorded: 0.07623, tolerance: 0.002}
    abalone RANEKF test_rmse: {reason: *height, recorded: 0.08323, tolerance: 0.003}
    abalone RANEKF units: {reason: *height, recorded: 286.4, tolerance: 13}
    abalone MRAN test_rmse: {reason: *height, recorded: 0.08575, tolerance: 0.003}
    abalone MRAN units: {reason: *height, recorded: 46.91, tolerance: 3}
    abalone GAP-RBF train_rmse: {reason: *one, recorded: 0.08969, tolerance: 0.002}
    abalone GAP-RBF test_rmse: {reason: *one, recorded: 0.08961, tolerance: 0.003}
    abalone GAP-RBF units: {reason: *one, recorded: 1.0, tolerance: 0.2}
    abalone GAP-RBF+HBIACM train_rmse: {reason: *one, recorded: 0.08953, tolerance: 0.002}
    abalone GAP-RBF+HBIACM test_rmse: {reason: *one, recorded: 0.08947, tolerance: 0.003}
    abalone GAP-RBF+HBIACM units: {reason: *one, recorded: 1.0, tolerance: 0.2}
    abalone GAP-RBF+DEKF+HBIACM train_rmse: {reason: *one, recorded: 0.08953, tolerance: 0.002}
    abalone GAP-RBF+DEKF+HBIACM test_rmse: {reason: *one, recorded: 0.08947, tolerance: 0.003}
    abalone GAP-RBF+DEKF+HBIACM units: {reason: *one, recorded: 1.0, tolerance: 0.2}
    boston GAP-RBF train_rmse: {reason: *boston, recorded: 0.1644, tolerance: 0.02}
    boston GAP-RBF+DEKF+HBIACM train_rmse: {reason: *boston, recorded: 0.1411, tolerance: 0.005}
    boston GAP-RBF test_rmse: {reason: *boston, recorded: 0.1727, tolerance: 0.02}
    boston GAP-RBF units: {reason: *boston, recorded: 9.888, tolerance: 1.0}
    boston GAP-RBF+HBIACM test_rmse: {reason: *boston, recorded: 0.149, tolerance: 0.02}
    boston GAP-RBF+HBIACM units: {reason: *boston, recorded: 9.888, tolerance: 1.0}
    boston GAP-RBF+DEKF+HBIACM test_rmse: {reason: *boston, recorded: 0.1492, tolerance: 0.02}
    boston GAP-RBF+DEKF+HBIACM units: {reason: *boston, recorded: 9.892, tolerance: 1.0}
    auto_mpg RANEKF test_rmse: {reason: *scale, recorded: 0.1105, tolerance: 0.01}
    auto_mpg MRAN test_rmse: {reason: *scale, recorded: 0.1109, tolerance: 0.01}
    auto_mpg GAP-RBF test_rmse: {reason: *scale, recorded: 0.12, tolerance: 0.01}
    auto_mpg GAP-RBF+HBIACM units: {reason: *count, recorded: 3.24, tolerance: 0.3}
    auto_mpg GAP-RBF+DEKF+HBIACM units: {reason: *count, recorded: 3.24, tolerance: 0.3}

checks:
  dekf_faster_published:
    what: "Abalone at the published size (a departure): CPU time of the full filter over DEKF's"
    topic: &faster DEKF's speed-up
    published: DEKF saves time (4.9 times in table 3, with HBIACM)
    at_least: 2
  dekf_faster_large:
    what: "Abalone with nearly 300 units (a departure): CPU time of the full filter over DEKF's"
    topic: *faster
    published: DEKF saves time on large networks
    at_least: 2
  boston_lead_over_ranekf:
    what: "Boston housing: test error of GAP-RBF+DEKF+HBIACM over RANEKF's"
    topic: the lead over RANEKF on Boston housing
    published: 0.85, a clear lead
    at_most: 0.95
    known_miss: {reason: *ranekf, recorded: 1.039, tolerance: 0.1}
  auto_mpg_test_errors:
    what: "Auto MPG: test minus training error, mean of RANEKF, MRAN and GAP-RBF"
    topic: the gap between test and training errors on auto MPG
    published: 0.028
    tolerance: 0.01
    known_miss: {reason: *scale, recorded: 0.0026, tolerance: 0.01}
  abalone_recommended:
    what: "Abalone: test error of our recommended recipe at the paper's size"
    topic: &recipe our recommended recipe
    kind: target
    published: 0.0828
    at_most: 0.076
  boston_recommended:
    what: "Boston housing: test error of our recommended recipe at the paper's size"
    topic: *recipe
    kind: target
    published: 0.1221
    at_most: 0.072
  auto_mpg_recommended:
    what: "Auto MPG: test error of our recommended recipe at the paper's size"
    topic: *recipe
    kind: target
    published: 0.1126
    at_most: 0.076
