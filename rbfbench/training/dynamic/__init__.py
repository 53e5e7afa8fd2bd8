"""Training a lagged model: choosing its lags, and fitting it to the error of its simulations."""
