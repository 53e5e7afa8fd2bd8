# A network against tuned models from scikit-learn, on the same splits, with tests and ranks.
runs: 8
datasets:
  auto MPG: {name: auto_mpg}
  iris: {name: iris, test: 0.4}
  three peaks: {name: three_peaks, points: 150, noise: 0.02}
methods:
  RBF: {network: {basis: auto}}
  linear: {baseline: linear}
  k-NN: {baseline: knn}
  SVM: {baseline: svr}
  forest: {baseline: random_forest}
report: {control: RBF}
