# GRNN-GA beside three unoptimized GRNNs that store as many patterns.
dataset: {name: digits, test: 0.3}
placement: {name: grnn_ga}
methods:
  random, spread 1: {placement.centers: random, network.width: 0.8493}
  random, tuned spread: {placement.centers: random}
  even poses, tuned spread: {placement.centers: even}
  GRNN-GA, 50 generations: {placement.preset: paper}
  GRNN-GA: {}
sweep:
  placement.per_class: [1, 3, 10]
runs: 20
seed: 1
