"""The figures of reports. Each function yields Plots, or none where it has nothing to show."""
