# What keeping every pattern gives. At a tiny width, a GRNN is the nearest neighbor rule.
dataset: {name: digits, test: 0.3}
placement: {name: grnn}
methods:
  nearest neighbor: {network.width: 0.000001}
  GRNN, leave-one-out: {}
runs: 20
seed: 1
