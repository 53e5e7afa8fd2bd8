# Both networks under both of Bugmann's rules, at five widths, on two stand-in problems.
datasets:
  classes: {name: bugmann_classes}
  mapping: {name: bugmann_mapping}
placement: {name: bugmann, preset: paper}
methods:
  standard net, standard rule: {network.normalized: false, placement.rule: standard}
  standard net, modified rule: {network.normalized: false, placement.rule: modified}
  normalized net, standard rule: {network.normalized: true, placement.rule: standard}
  normalized net, modified rule: {network.normalized: true, placement.rule: modified}
sweep:
  network.width: [0.01, 0.02, 0.05, 0.1, 0.2]
runs: 100
seed: 1
