# The test error against the number of training rows, for a network and two baselines.
dataset: {name: auto_mpg, test: 100}
runs: 5
methods:
  RBF: {network: {basis: auto}}
  linear: {baseline: linear}
  SVR: {baseline: svr}
sweep:
  dataset.train_rows: [20, 40, 80, 160, 290]
