# The sequential learners, OLS and `auto` on two chaotic series and a plant, by test NRMSE.
datasets:
  Mackey-Glass: {name: mackey_glass, lags: {y: [6, 12, 18, 24]}, horizon: 50}
  Lorenz: {name: lorenz, horizon: 10}
  Narendra: {name: narendra} # a free run
dataset: {shuffle: false}
methods:
  RAN: {placement: ran}
  RANEKF: {placement: ranekf}
  MRAN: {placement: mran}
  GAP-RBF: {placement: gap}
  OLS: {placement: ols, network.units: 60}
  auto: {network.basis: auto}
report: {metric: test_nrmse}
