"""Random programs, compiled for random devices and checked against NumPy. See __main__.py."""
