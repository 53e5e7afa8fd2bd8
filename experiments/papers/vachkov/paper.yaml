title: Classical, reduced and simplified RBF networks tuned by PSO
citation: >-
  Vachkov, Christova and Valova, "Optimization Strategies for Tuning the Parameters of Radial Basis
  Functions Network Models", SIMULTECH 2014, doi:10.5220/0005051104430450.
note: >-
  The paper gives no formula for its test surface. three_peaks is a stand-in built to its
  description, so errors are shown side by side and only the claims are judged. The limits that turn
  a claim into a number are ours. Figures 8 to 16 show the paper's six runs; a full reproduction
  judges the claims on more.

quick:
  literal: [runs=6]
  strategies: [runs=4, "sweep.network.variant=[reduced]"]
  auto: [runs=3, "sweep.network.units=[3, 4, 5]"]
  auto_exact: [runs=3]

reasons:
  surface: &surface
    cause: the paper gives no formula for its surface
    evidence: Errors and widths on our stand-in cannot be compared with those on the paper's surface.
  stalls: &stalls
    cause: the PSO as printed stalls on the bounds
    evidence: >-
      With no velocity limit and no rule for the velocity at a bound, particles overshoot and stay
      on the bounds; see the table of readings.

data:
  # Studies that vary configs/vachkov_strategy3.yaml, by their overrides.
  claims: [runs=60]
  literal:
    - runs=12
    - network.variant=reduced
    - network.units=8
    - optimizer.velocity_limit=null
    - optimizer.at_bound=keep
    - sweep.optimizer.random_per=[coordinate, particle]
  strategies:
    - runs=12
    - network.units=8
    - sweep.network.variant=[classical, reduced, simplified]
    - >-
      methods={1 k-means: {strategy: 1, placement: kmeans},
      1 fuzzy c-means: {strategy: 1, placement: fcm},
      1 k-means least squares: {strategy: 1, placement: kmeans, optimizer: least_squares},
      2 k-means: {strategy: 2, placement: kmeans},
      2 fuzzy c-means: {strategy: 2, placement: fcm},
      3 all by PSO: {strategy: 3}}
  auto_exact: [network.variant=classical, network.units=3]
  # Not from the paper: the lowest RMSE that long searches have found for the reduced network.
  lowest: {3: 0.032474, 4: 0.023229, 5: 0.014019, 6: 0.010426, 7: 0.007112, 8: 0.005422}

checks:
  maximum:
    topic: &peak the stand-in's peak
    kind: construction
    what: Median maximum found by PSO (the stand-in is built to peak at 0.4)
    published: 0.4
    tolerance: 0.0005
  wall:
    topic: *peak
    kind: construction
    what: Median x1 of the maximum found with x1 up to 0.8
    published: 0.8
    tolerance: 1.0e-6
  wall_height:
    topic: the search for a maximum on a bound
    what: Median error in the height found with x1 up to 0.8 (the stand-in's is 0.374)
    published: PSO finds the conditional maximum
    at_most: 0.0001
  reduced_parameters:
    topic: &counts the parameter counts
    kind: construction
    what: Parameters, reduced, N = 8
    published: 33
    tolerance: 0
  simplified_parameters:
    topic: *counts
    kind: construction
    what: Parameters, simplified, N = 8
    published: 26
    tolerance: 0
  reduced_4:
    topic: &numbers the published errors and width
    what: Mean RMSE, reduced, N = 4 (the paper shows one model)
    published: 0.0428
    not_comparable: *surface
  reduced_8:
    topic: *numbers
    what: Best RMSE of six runs, reduced, N = 8
    published: 0.00826
    not_comparable: *surface
  simplified_8:
    topic: *numbers
    what: Best RMSE of six runs, simplified, N = 8
    published: 0.0104
    not_comparable: *surface
  simplified_width:
    topic: *numbers
    what: The common width of that simplified model
    published: 0.1494
    not_comparable: *surface
  fits:
    topic: the fit by eight units with our velocity limit
    what: Mean RMSE, reduced, N = 8, with our velocity limit (a constant scores 0.089)
    published: eight units fit the surface
    at_most: 0.025
  literal_fits:
    topic: the fit by eight units with the PSO as printed
    what: Mean RMSE, reduced, N = 8, with the PSO as printed (its better reading)
    published: eight units fit the surface
    at_most: 0.025
    known_miss:
      reason: *stalls
      recorded: 0.07
      tolerance: 0.015
  falls:
    topic: &falls the fall of the error with N
    what: Mean RMSE of both networks at N = 6 and 8, over that at N = 3 and 4
    published: the error falls as N grows
    at_most: 0.75
  reduced_falls:
    topic: *falls
    what: Largest ratio of mean RMSEs, reduced, from N = 3 to 5 and from 5 to 8
    published: the error falls as N grows
    at_most: 0.95
  simplified_falls:
    topic: *falls
    what: Largest ratio of mean RMSEs, simplified, from N = 3 to 5 and from 5 to 8
    published: the error falls as N grows
    at_most: 0.95
  simplified_close:
    topic: the simplified network's similar accuracy
    what: Mean RMSE, simplified over reduced, as a geometric mean over N
    published: almost the same accuracy
    at_most: 1.3
  strategy_3:
    topic: the lead of strategy 3
    what: Mean RMSE, reduced, N = 8, strategy 3 over the best of strategies 1 and 2
    published: strategy 3 is potentially the best
    at_most: 1
  redundant:
    topic: the redundant units
    what: Share of the N = 8 models in which one unit can go for under 5 % more RMSE
    published: large networks hold redundant units
    at_least: 0.25
  auto_lowest:
    topic: &auto our default optimizer
    kind: target
    what: Median RMSE of auto over the lowest known, reduced, at the worst N
    at_most: 1.02
  auto_exact:
    topic: *auto
    kind: target
    what: Median RMSE of auto, classical, N = 3, which can fit the stand-in exactly
    at_most: 1.0e-10
