# One small network for measurements, with its units and penalty chosen on validation rows.
dataset: {name: auto_mpg}
network: {variant: classical, units: auto}
optimizer: auto
penalty: auto
