"""Units on the rows themselves, with widths and a ridge from the marginal likelihood."""
