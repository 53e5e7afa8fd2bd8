"""Vachkov, Christova and Valova (2014): three kinds of network, three strategies, and PSO."""
