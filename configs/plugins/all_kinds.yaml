# One's own placement against k-means and one's own baseline, on one's own data sets.
# Run it with --plugin configs/plugins/all_kinds.py
network: {units: 20}
strategy: 1
runs: 3
datasets:
  diabetes: {name: diabetes}
  camel: {name: camel, noise: 0.1}
methods:
  farthest: {placement: farthest}
  k-means: {placement: kmeans}
  trees: {baseline: {name: extra_trees, trees: 50}}
