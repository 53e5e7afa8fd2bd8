title: "Pintér (2010): sigmoid networks by global optimization"
citation: >-
  J. D. Pintér, "Calibrating Artificial Neural Networks by Global Optimization", technical report,
  Özyeğin University, Istanbul, 2010.
note: >-
  The paper's solver, LGO, is proprietary. The problems are the paper's; the searches are our own.
  The paper has one run of each search, which we compare with our median.
quick:
  examples: [runs=5, budget.evaluations=200000]
  ordering: [runs=3]
reasons:
  start: &start
    cause: the paper does not give its starting points
    evidence: A local optimum depends on where the search starts.
  sorting: &sorting
    cause: ordered weights leave our searches no better off
    evidence: >-
      Ordering removes only copies of solutions, so a random start is no nearer to one. We impose it
      by sorting a point's weights, which can hand a weight to another unit and spoil a good point;
      see the table of ordering. A solver that takes linear constraints, as LGO does, may differ.
checks:
  example1_global:
    what: "Example 1: median RMSE of the global search"
    topic: &global the global search's errors (or lower ones)
    published: 0.00166644
    tolerance: 0.00008
    better: lower
  example1_local:
    what: "Example 1: median RMSE of one local search"
    topic: &local the errors of the local search
    published: 0.00294674
    not_comparable: *start
  example2_global:
    what: "Example 2: median RMSE of the global search"
    topic: *global
    published: 0.00493399
    tolerance: 0.00025
    better: lower
  example3_global:
    what: "Example 3: median RMSE of the global search"
    topic: *global
    published: 0.0353158
    tolerance: 0.00177
    better: lower
  example3_local:
    what: "Example 3: median RMSE of one local search"
    topic: *local
    published: 0.0617162
    not_comparable: *start
  example4_global:
    what: "Example 4: median RMSE of the global search"
    topic: *global
    published: 0.0111696
    tolerance: 0.00056
    better: lower
  global_beats_local:
    what: >-
      Median RMSE of the global search over that of one local search: the larger ratio of examples 1
      and 3, where the paper compares them
    topic: the lead of global over local search
    published: global search beats local search
    at_most: 0.9
  ordering_helps:
    what: >-
      RMSE with ordered weights over that with free ones: geometric mean over four population
      optimizers and examples 1 to 3
    topic: a gain from ordering the weights
    published: ordering excludes symmetric solutions (suggested, not measured)
    at_most: 0.95
    known_miss: {reason: *sorting, recorded: 1.09, tolerance: 0.1}
