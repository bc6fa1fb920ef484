"""Each module times one part of visionq beside its peers: `python -m benchmarks.NAME`."""
